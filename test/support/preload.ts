import { afterEach } from "bun:test";
import { cleanUp } from "./world";

afterEach(cleanUp);
