import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { editedBody, formatEdit, parseEdit } from "../../../src/core/model/edit.ts";
import { movesOf } from "../../../src/core/what-if/moves.ts";
import { withDatesMoved } from "../../../src/core/what-if/page-dates.ts";
import { withParamsEdited } from "../../../src/core/what-if/params.ts";

/** From a Thursday to a Friday. */
const moveIn = (language = "en") => parseEdit(`0123abcd:2026-01-15:2026-07-03:${language}`);
const move = moveIn();

describe("a date moves, and is spelt as it was", () => {
  test.each([
    ['{"2026-01-15":"2026-01-16T08:00:00-05:00"}', '{"2026-07-03":"2026-07-04T08:00:00-05:00"}'],
    ["[2026.01.15(목)~2026.07.20]", "[2026.07.03(금)~2027.01.05]"],
    ["2026. 1. 15. 목요일", "2026. 7. 3. 금요일"],
    ["/guide/2026/01/15/", "/guide/2026/07/03/"],
    ['"2026\\/01\\/15" ?d=15%2F01%2F2026', '"2026\\/07\\/03" ?d=03%2F07%2F2026'],
    ["15.01.2026 and 02.02.2026", "03.07.2026 and 21.07.2026"],
    ["01/15/2026 and 02/01/2026", "07/03/2026 and 07/20/2026"],
    ["12/01/2026", "30/06/2026"],
    ["26.01.15", "26.07.03"],
    ["20260115 20260115083000 +0100 20260115T0830", "20260703 20260703083000 +0100 20260703T0830"],
    ["2026년 1월 15일, 1월 16일(금)", "2026년 7월 3일, 7월 4일(토)"],
    ["2026年01月15日", "2026年07月03日"],
    ['"1\\uc6d4 15\\uc77c"', '"7\\uc6d4 3\\uc77c"'],
    ["Thu, 15 Jan 2026 08:00:00 GMT", "Fri, 3 Jul 2026 08:00:00 GMT"],
    ["Thursday, January 15th, 2026", "Friday, July 3rd, 2026"],
    ["08:30 JANUARY 15", "08:30 JULY 3"],
    ["15 January 16:00", "3 July 16:00"],
    ["05-jan-2026", "23-jun-2026"],
    ["until 1/16", "until 7/4"],
    ["[01.15~01.20]", "[07.03~07.08]"],
    ["1768464000 /Date(1768464000123)/", "1783065600 /Date(1783065600123)/"],
  ])("%s", (text, moved) => {
    expect(withDatesMoved(text, move)).toBe(moved);
  });

  test.each([
    ["de", "Donnerstag, 15. Januar 2026, 2. März", "Freitag, 3. Juli 2026, 18. August"],
    ["fr", "jeudi 15 janvier, 1er févr. 2026", "vendredi 3 juillet, 20 juil. 2026"],
    ["es", "15 de enero de 2026", "3 de julio de 2026"],
    ["ru", "15 января 2026", "3 июля 2026"],
  ])("in %s", (language, text, moved) => {
    expect(withDatesMoved(text, moveIn(language))).toBe(moved);
  });

  test("in a page's own encoding", () => {
    const eucKr = (text) => Buffer.from(text.replace("M", "\xbf\xf9").replace("D", "\xc0\xcf"), "latin1");
    expect(editedBody(eucKr("\xb0\xa1 1M 15D"), { blob: "0123abcd" }, [move])).toEqual(eucKr("\xb0\xa1 7M 3D"));
  });

  test("in the URL, the params and the addresses of the responses", () => {
    const at = (day) => ({ url: `https://tv.example/?day=${day}` });
    const pageOn = (day) => ({ ...at(day), params: { day }, recorded: [at(day)], declared: [at(day)] });
    expect(withParamsEdited({ ...pageOn("2026-01-15"), madeUp: { edits: [move] } })).toMatchObject(
      pageOn("2026-07-03"),
    );
  });
});

test("what only looks like a date stays", () => {
  const text =
    "$1.15 at 08.30, v1.2.3, 10.01.12.5, 2026-02-30, 20261345, 12 items, 9/10, /p/1/15, 99999999999, 0.1768464000";
  expect(withDatesMoved(text, move)).toBe(text);
});

test("a move is read back from a command, and a broken one is refused", () => {
  expect(formatEdit(move)).toBe("0123abcd:2026-01-15:2026-07-03:en");
  expect(() => parseEdit("0123abcd:2026-01-15:2026-13-03:en")).toThrow("Copy the whole command");
});

describe("the moves of a page", () => {
  const now = Date.parse("2026-11-12T09:00:00Z");
  const movesFor = (text, code = "", staged = null) =>
    movesOf(
      { page: { now, timezone: "UTC", blob: "0123abcd" }, baseline: { staged }, candidate: { staged } },
      text,
      code,
    );
  const daysOf = (moves) => moves.map(({ move }) => withDatesMoved("2024-03-07", move));

  test("reach every month and weekday, and the days on which a zone of the code changes its clocks", () => {
    const days = daysOf(movesFor("2024-03-07", 'tz("Europe/Berlin")'));
    const distinct = (unit) => new Set(days.map((day) => DateTime.fromISO(day)[unit])).size;
    expect([distinct("month"), distinct("weekday")]).toEqual([12, 7]);
    expect(days).toEqual(expect.arrayContaining(["2024-03-31", "2024-10-27", "2024-12-31", "2028-02-29"]));
    expect(days.length).toBeLessThan(21);
  });

  test("take the clock along", () => {
    for (const { move, now: then } of movesFor("2026-11-12"))
      expect(then - now).toBe((move.to - move.from) * 86_400_000);
  });

  test("are the clock's alone where it has no date, and none if it reads no clock either", () => {
    expect(movesFor("08:00")).toEqual([]);
    expect(movesFor("08:00", "", { readsClock: true })[0]).toMatchObject({ move: undefined });
  });

  test.each([
    ["12 November 2026", "", "en"],
    ["12 November 2026", 'require("dayjs/locale/de")', "de"],
    ['<html lang="nl">12 november', "", "nl"],
    ["12 November 2026", '["Januari", "Februari", "Maret", "Agustus", "Desember"]', "id"],
    ["12 novembre 2026, 3 décembre", 'locale: "en"', "fr"],
  ])("of %j under the code %j are in %s", (text, code, language) => {
    expect(movesFor(text, code)[0].move.language).toBe(language);
  });
});
