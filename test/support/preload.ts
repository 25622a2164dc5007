import { afterEach, setDefaultTimeout } from "bun:test";
import { cleanUp } from "./world";

setDefaultTimeout(180_000);
afterEach(cleanUp);
