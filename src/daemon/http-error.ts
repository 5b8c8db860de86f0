import { UserError } from "../core/model/errors.ts";

/** A refusal with a status of its own. Any other UserError has that of its class. */
export class HttpError extends UserError {
  readonly statusCode: number;
  readonly headers: Record<string, string>;

  constructor(statusCode: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.statusCode = statusCode;
    this.headers = headers;
  }
}
