// Modules can be forgotten, but they may also have written to what the whole process shares. This puts that back.

const saved = new Map<object, Map<string | symbol, PropertyDescriptor>>();
let listeners = new Set<unknown>();
let folder = "";

/** Remembers the globals, the variables and the process as they are now. */
export function guardGlobals(variables: NodeJS.ProcessEnv): void {
  // Node's `fetch` sets a global as it loads, and breaks if that is taken away.
  void globalThis.Response;
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(globalThis))) guardWithClasses(value);
  for (const shared of [process, variables, process.getBuiltinModule("node:buffer")]) guardWithClasses(shared);
  listeners = new Set(process.eventNames().flatMap((name) => process.rawListeners(name)));
  folder = process.cwd();
}

/** Gives a built-in module, which is remembered as it was when the build first asked for it. */
export function guardBuiltIn(name: string): object {
  const module = process.getBuiltinModule(name) as object;
  if (!saved.has(module)) guardWithClasses(module);
  return module;
}

function guardWithClasses(holder: unknown): void {
  guard(holder);
  for (const [key, { value }] of saved.get(holder as object) ?? []) {
    if (key === "prototype" || key === "_extensions") guard(value);
    if (typeof value === "function" && value.prototype) [value, value.prototype].forEach(guard);
  }
}

function guard(object: unknown): void {
  if (Object(object) === object && !saved.has(object as object))
    saved.set(object as object, propertiesOf(object as object));
}

function propertiesOf(object: object): Map<string | symbol, PropertyDescriptor> {
  return new Map(Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key) ?? {}]));
}

function* changes(): Generator<{ object: object; key: string | symbol; before: PropertyDescriptor | undefined }> {
  for (const [object, properties] of saved) {
    const present = propertiesOf(object);
    for (const key of present.keys()) if (!properties.has(key)) yield { object, key, before: undefined };
    for (const [key, before] of properties) {
      const now = present.get(key);
      if (now && Object.is(now.value, before.value) && now.get === before.get) continue;
      // Node makes many of its globals at their first use, when a getter puts the value in its own place.
      if (now && !now.get && before.get && before.get.call(object) === now.value) properties.set(key, now);
      else yield { object, key, before };
    }
  }
}

/** Whether code has set anything that other code could find by its name. */
export function hasSetGlobals(): boolean {
  return [...changes()].some(({ key }) => typeof key === "string" && !key.startsWith("_events"));
}

/** False if something cannot be put back. */
export function restoreGlobals(): boolean {
  for (const name of process.eventNames()) {
    for (const listener of process.rawListeners(name))
      if (!listeners.has(listener)) process.off(name, listener as () => void);
  }
  process.chdir(folder);
  return [...changes()].every(({ object, key, before }) =>
    before
      ? Reflect.defineProperty(object, key, before)
      : Reflect.deleteProperty(object, key) || Reflect.set(object, key, undefined),
  );
}
