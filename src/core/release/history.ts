import type { BuildRef } from "../model/build.ts";
import { NotFoundError, UserError } from "../model/errors.ts";
import type { Release } from "./release.ts";

/** All that has been in service. */
export interface ReleaseHistory {
  /** Newest first. */
  releases: readonly Release[];
  /** The baseline of the first release's sweep, which stands as release 0. */
  origin: BuildRef | undefined;
}

/** The releases whose changes stand once release `number` is out, newest first. No rollback is among them. */
export function inForce(releases: readonly Release[], number = Number.POSITIVE_INFINITY): Release[] {
  const standing: Release[] = [];
  const undone = new Set<number>();
  let next = number;
  for (const release of releases) {
    if (release.number > next) continue;
    if (release.restores !== null) {
      next = release.restores;
      continue;
    }
    if (!undone.has(release.number)) standing.push(release);
    for (const each of release.undoes) undone.add(each);
  }
  return standing;
}

/** The releases that were rolled back, replaced or reverted. */
export function undoneIn(releases: readonly Release[]): Release[] {
  const standing = new Set(inForce(releases));
  return releases.filter((release) => release.restores === null && !standing.has(release));
}

/** The numbers of the releases that going back to release `number` takes out of force. */
export function undoneBy(releases: readonly Release[], number: number): number[] {
  const staying = new Set(inForce(releases, number));
  return inForce(releases).flatMap((release) => (staying.has(release) ? [] : release.number));
}

/** The newest release in force that has this build's code. */
export function numberOfBuild({ releases, origin }: ReleaseHistory, build: BuildRef): number | undefined {
  const found = inForce(releases).find((release) => isSameBuild(release.build, build));
  return found?.number ?? (origin && isSameBuild(origin, build) ? 0 : undefined);
}

/** Builds that differ only in their intents give the same records. */
export function isSameBuild(a: BuildRef, b: BuildRef): boolean {
  return a.id === b.id || a.codeId === b.codeId;
}

/** The release that took this one out of force. Undefined while it stands. */
export function undoerOf(releases: readonly Release[], release: Release): Release | undefined {
  return undoneIn(releases).includes(release)
    ? releases.find(({ undoes }) => undoes.includes(release.number))
    : undefined;
}

/** Where a rollback leads. Unless it is told, to what was in service before, so that a second one goes further back. */
export function rollbackTarget({ releases, origin }: ReleaseHistory, to?: number) {
  const [current] = releases;
  if (!current) throw new UserError("Nothing is released yet, so there is nothing to roll back.");
  if (to !== undefined && to > current.number) throw noSuchRelease(to);
  const standing = inForce(releases)[0]?.number ?? 0;
  const [target] = inForce(releases, to ?? standing - 1);
  const build = target?.build ?? origin;
  if (!build || (to === undefined && standing === 0)) {
    throw new UserError("No earlier build was in service. Sweep the one that you want, and promote it.");
  }
  const number = target?.number ?? 0;
  if (number === standing) throw new UserError(`The build of release ${to} is in service. There is nothing to do.`);
  return { number, build, release: target };
}

export function noSuchRelease(number: number): UserError {
  return new NotFoundError(`There is no release ${number}. List them with \`sweepgate releases\`.`);
}
