import { execaSync } from "execa";

/** Tests run the built CLI and its child processes. */
export default function setup() {
  if (!process.env.SKIP_BUILD) execaSync("npm", ["run", "build", "--silent"], { stdio: "inherit" });
}
