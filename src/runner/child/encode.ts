import { types } from "node:util";
import type { Json, JsonObject } from "../../core/model/json.ts";
import { limits } from "../protocol.ts";

/** The parser returned something that cannot be compared. */
export class InvalidOutput extends Error {}

/** Turns one page's values into JSON, tagging what JSON would lose, within the limits for a page. */
export class Encoder {
  /** The class of an instance that shows nothing of what it holds. */
  unreadable: string | undefined;
  #values = 0;
  #characters = 0;
  #parents: object[] = [];
  #fields: string[] = [];

  encode(value: unknown): Json {
    if (++this.#values > limits.values) throw overLimit(`${limits.values.toLocaleString("en")} values`);
    switch (typeof value) {
      case "string":
        return this.#count(value);
      case "number":
        return Number.isFinite(value) ? value : tagged("Number", String(value));
      case "boolean":
        return value;
      case "bigint":
        return tagged("BigInt", this.#count(String(value)));
      case "symbol":
        return tagged("Symbol", value.description ?? null);
      case "object":
        return value === null ? null : this.#descend(value);
      default:
        return tagged(typeof value, null);
    }
  }

  #count(text: string): string {
    this.#characters += text.length;
    if (this.#characters > limits.megabytes * 1024 * 1024) throw overLimit(`${limits.megabytes} MB`);
    return text;
  }

  #descend(value: object): Json {
    if (this.#parents.includes(value)) throw new InvalidOutput(`The output is cyclic${this.#where()}.`);
    if (this.#parents.length >= limits.depth) {
      throw new InvalidOutput(`The output is nested deeper than the limit of ${limits.depth} levels.`);
    }
    this.#parents.push(value);
    const encoded = this.#encodeObject(value);
    this.#parents.pop();
    return encoded;
  }

  #encodeObject(value: object): Json {
    const { toJSON } = value as { toJSON?: unknown };
    if (typeof toJSON === "function") {
      const json = toJSON.call(value, this.#fields.at(-1) ?? "");
      // Date, dayjs, moment and luxon all write an invalid date as null.
      if (json === null && Number.isNaN(value.valueOf?.())) return tagged("Date", "Invalid Date");
      if (json !== value) return this.encode(json);
    }
    if (Array.isArray(value)) return this.#encodeItems(value);
    if (Object.getPrototypeOf(value) === Object.prototype) return this.#encodeFields(value);
    if (types.isPromise(value)) throw new InvalidOutput(`The output holds a promise${this.#where()}. Await it.`);
    if (types.isRegExp(value)) return tagged("RegExp", String(value));
    if (types.isBoxedPrimitive(value)) return this.encode(value.valueOf());
    if (types.isAnyArrayBuffer(value)) return tagged("Bytes", this.#count(Buffer.from(value).toString("base64")));
    if (types.isNativeError(value)) {
      return tagged("Error", this.#encodeFields({ ...value, name: value.name, message: value.message }));
    }
    if (!isIterable(value)) return this.#encodeInstance(value);
    // Map, Set, URLSearchParams, Headers, typed arrays and generators keep their content out of JSON's sight.
    const type = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] ?? "Iterable";
    const fields = types.isTypedArray(value) ? [] : Object.keys(value);
    const items = this.#encodeItems(value);
    return tagged(type, fields.length > 0 ? { items, fields: this.#encodeFields(value) } : items);
  }

  #encodeInstance(instance: object): Json {
    const fields = withGetters(instance);
    const type = instance.constructor?.name;
    if (Object.keys(fields).length > 0 || !type || type === "Object") return this.#encodeFields(fields);
    if (instance.toString !== Object.prototype.toString) return tagged(type, this.#count(String(instance)));
    this.unreadable ??= type;
    return {};
  }

  #encodeItems(items: Iterable<unknown>): Json[] {
    const encoded: Json[] = [];
    for (const item of items) encoded.push(this.encode(item));
    return encoded;
  }

  #encodeFields(value: object): JsonObject {
    const encoded: JsonObject = {};
    for (const [name, field] of Object.entries(value)) {
      if (field === undefined) continue;
      this.#fields.push(this.#count(name));
      const json = this.encode(field);
      this.#fields.pop();
      if (name === "__proto__") Object.defineProperty(encoded, name, { value: json, enumerable: true });
      else encoded[name[0] === "$" && /^\$+type$/.test(name) ? `$${name}` : name] = json;
    }
    return encoded;
  }

  #where(): string {
    return this.#fields.length > 0 ? ` at ${this.#fields.join(".")}` : "";
  }
}

export function isIterable(value: object): value is Iterable<unknown> {
  return Symbol.iterator in value;
}

export function overLimit(limit: string): InvalidOutput {
  return new InvalidOutput(`The output is larger than the limit of ${limit}.`);
}

function tagged(type: string, value: Json): Json {
  return { $type: type, value };
}

/** A class may keep its fields private, and show them only through getters. */
function withGetters(instance: object): object {
  const fields: Record<string, unknown> = { ...instance };
  for (
    let type = Object.getPrototypeOf(instance);
    type && Object.getPrototypeOf(type);
    type = Object.getPrototypeOf(type)
  ) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(type))) {
      if (get && !Object.hasOwn(fields, name)) fields[name] = readGetter(get, instance);
    }
  }
  return fields;
}

/** Only data is taken. A getter may also lead on to other instances for ever, as `next` or `inverse` do. */
function readGetter(get: () => unknown, instance: object): unknown {
  try {
    const value = get.call(instance);
    return value instanceof instance.constructor || typeof value === "function" ? undefined : value;
  } catch (error) {
    return error;
  }
}
