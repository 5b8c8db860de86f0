/** What an editor shows for a key, by the key's path. Lists are passed through: `sources.url` is that of each source. */

const capture = {
  schedule: 'When the daemon captures, as a cron expression such as "0 */6 * * *".',
  delay: "The pause between requests to one host. Default: 1s.",
  maxPages: "The most pages of one listing. Default: 20.",
  timeout: "The limit for one page. Default: 30s.",
  maxSize: "The limit for one page, unpacked. Default: 20mb.",
  minFree: "A capture stops when the store's disk has less room. Default: 256mb.",
  retries: "How often a passing fault is tried again. Default: 2.",
  robots: "Whether robots.txt is obeyed. Default: true.",
  unpack: "Whether a packed or wrapped page is stored as the document inside. Default: true.",
  headers: "Request headers. Read secrets with ${NAME}.",
};

const drift = {
  expect: "A JSON Schema for one record. A capture with a record that breaks it is drift.",
  ignoreDrift: "Fields whose values are not held against their past.",
};

const under = (parent: string, keys: Record<string, string>) =>
  Object.fromEntries(Object.entries(keys).map(([key, text]) => [`${parent}.${key}`, text]));

export const descriptions: Record<string, Record<string, string>> = {
  config: {
    name: "Stands in every alert and page title, to tell deployments apart.",
    timezone: "The IANA zone of parsers and schedules, such as Asia/Seoul.",
    store: "The folder for snapshots and past sweeps.",
    ...under("parser", {
      repo: "The parser's folder, or a git URL.",
      adapter: "The JavaScript or TypeScript file that calls the parser.",
      command: "In place of adapter, for other languages: python3 -m sweepgate adapter.py",
      key: "The fields that identify a record on a page.",
      install: 'Installs a build\'s dependencies. The default follows the lockfile, and "" installs nothing.',
      build: "Runs after the install, such as npm run build.",
      include: "Globs of the files that are parser code. Default: all source but tests and the adapter.",
      timeout: "The limit for parsing one page.",
      memory: "The limit for one parser process.",
    }),
    compare: "Rules that loosen the comparison. Every report lists them.",
    ...under("compare", {
      ignore: "Fields that are not compared.",
      ignoreParams: "For each field that holds a URL, the query parameters that are not compared.",
      tolerance: "For each numeric field, the largest difference that is no change.",
      order: "Whether the order of records is compared.",
    }),
    capture: "Defaults for all sources.",
    ...under("capture", capture),
    ...drift,
    keep: "How many daily and monthly captures stay, besides the latest. Without it, nothing is deleted.",
    sources: "The listings to watch, or the path of a module whose default export returns them.",
    ...under("sources", {
      ...capture,
      ...drift,
      url: "The listing's URL. It may hold {page}, {offset:40}, {cursor}, {date} and ${NAME}.",
      next: "The link to the next page, or its cursor: a CSS selector or a JSONPath such as $.links.next.",
      mustMatch: "A CSS selector or JSON path. A page without it is quarantined.",
      encoding: "Overrides the encoding that the page declares.",
      render: "Captures the page in Chromium.",
      params: "Facts about the page, which the adapter gets as page.params.",
      files: "Saved pages that each sweep reads in place.",
      "files.path": "A glob that starts at the config's folder.",
      "files.url": "The page's URL. {name} is the file's name without its extension.",
      "files.at": "The parser's clock on these pages. Default: 2026-01-01T12:00.",
      responses: "Answers to requests that the parser makes: a file, a body, or refuse.",
      "responses.url": "* stands for any text.",
      record: "Whether a capture stores the answers to the parser's own requests.",
      allowEmpty: "Whether this listing may have no records.",
      retired: "Why this source is no longer captured or swept.",
    }),
    sweeps: "The daemon's scheduled sweeps.",
    release: "Where each release and rollback goes.",
    "release.ref": "A branch or full ref of parser.repo, which is moved to the released commit.",
    "release.webhook": "A URL to which each release is posted, signed with SWEEPGATE_WEBHOOK_SECRET.",
    server: "Where the daemon listens.",
    golden: "The golden set's file. Default: golden/golden.yaml.",
    audit: "The independent second reading.",
  },
  intents: {
    ...under("intents", {
      id: "Once the baseline holds this id too, the intent is spent.",
      reason: "Why these changes are wanted.",
      sources: "Globs of the sources that it covers.",
      where: "Conditions on the baseline's record, or on the new one if it was added.",
      field: "The fields that may change, with all that is nested under them.",
      from: "The old value, or {matches}, {oneOf} or {absent: true}.",
      to: "The new value, or {matches}, {oneOf}, {absent: true} or {was: FIELD}.",
      by: "The difference: a number, or a duration such as +1h.",
      count: "How many distinct records must match: a number, or {min, max}. Default: at least one.",
      asOf: "Only snapshots up to this time count towards count.",
    }),
    unexercised: "Changed code that no snapshot can reach.",
  },
  golden: {
    evalNow: "The parser's clock, for cases without a now of their own.",
    ...under("cases", {
      page: "A saved page. The path starts at this file's folder.",
      text: "In place of page, for a made-up case.",
      record: "The fields that pick one record. Leave it out where the page gives one.",
      expect: "The true values, which need not be what the parser gives today.",
      absent: "The parser must not return this record.",
      knownFailure: "Why the parser fails this case today. It still counts against accuracy.",
    }),
  },
};
