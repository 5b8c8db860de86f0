export { default } from "../../audit/command.ts";
