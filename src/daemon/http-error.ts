import { UserError } from "../core/model/errors.ts";

/** A refusal with a status of its own. Any other UserError is a 400. */
export class HttpError extends UserError {
  readonly statusCode: number;
  readonly headers: Record<string, string>;

  constructor(statusCode: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.statusCode = statusCode;
    this.headers = headers;
  }
}

/** Runs `work`, and gives a UserError from it, or from its promise, this status. */
export function withStatus<T>(status: number, work: () => T): T {
  const refuse = (error: unknown): never => {
    throw error instanceof UserError ? new HttpError(status, error.message) : error;
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(refuse) as T) : result;
  } catch (error) {
    return refuse(error);
  }
}
