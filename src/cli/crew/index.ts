import type { Group } from "../command";

export const crew: Group = {
  meta: { description: "List, make, park, judge and share crews" },
  subCommands: {
    list: async () => (await import("./list")).list,
    roles: async () => (await import("./list")).roles,
    new: async () => (await import("./new")).create,
    check: async () => (await import("./list")).check,
    enable: async () => (await import("./switch")).enable,
    disable: async () => (await import("./switch")).disable,
    remove: async () => (await import("./remove")).remove,
    health: async () => (await import("./health")).health,
    tune: async () => (await import("./tune")).tune,
    export: async () => (await import("./share")).exportCrews,
    import: async () => (await import("./share")).importCrews,
  },
};
