import { setFlagsFromString } from "node:v8";

// The heap has its limits by now. While the flags that set them stand, V8 rejects the compiled code that Node ships
// for its own modules, and compiling those again would add a tenth to the start.
setFlagsFromString("--max-old-space-size=0 --max-semi-space-size=0");

await import("./main.ts");
