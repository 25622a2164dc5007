import { cleanUp } from "../test/support/world";

// Runs one part, then removes its scratch folders and stops its servers.
await import(`./${process.argv[2]}.ts`).finally(cleanUp);
