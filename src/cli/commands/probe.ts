export { default } from "../../probe/command/probe.ts";
