/** `#yaml` under Bun: its built-in parser, which costs the hook nothing to load. The portable guard gets the yaml package. */
export const parse = (text: string): unknown => Bun.YAML.parse(text);
