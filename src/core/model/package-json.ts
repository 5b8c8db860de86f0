export type PackageJson = Record<string, unknown>;

const dependencyFields = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
  "peerDependenciesMeta",
  "dependenciesMeta",
  "overrides",
  "resolutions",
  "pnpm",
  "workspaces",
  "installConfig",
  "packageManager",
];

/** Empty for one that is no JSON object. Node and the package manager say what is wrong with it, in their place. */
export function parsePackageJson(text: string): PackageJson {
  try {
    return { ...JSON.parse(text.replace(/^\ufeff/, "")) };
  } catch {
    return {};
  }
}

/** The part of a package.json that decides what is installed. */
export function dependenciesOf(json: PackageJson): PackageJson {
  const stated = dependencyFields.filter((field) => Object.keys(json[field] ?? {}).length > 0);
  return Object.fromEntries(stated.map((field) => [field, json[field]]));
}
