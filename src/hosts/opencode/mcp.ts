import { readJson } from "../../core/json-file";
import type { Machine } from "../../core/machine";
import { fieldsOf } from "../../core/values";
import type { McpSource } from "../host";
import { configsIn, projectConfigs } from "./settings";

const serversIn = (file: string): McpSource => ({
  file,
  names: () =>
    Object.entries(fieldsOf(readJson(file).mcp)).flatMap(([name, server]) =>
      fieldsOf(server).enabled === false ? [] : name,
    ),
});

export const userMcpSources = ({ env }: Machine, home: string): McpSource[] =>
  [...configsIn(home), env.OPENCODE_CONFIG ?? []].flat().map(serversIn);

export const repositoryMcpSources = (folder: string): McpSource[] => projectConfigs(folder).map(serversIn);
