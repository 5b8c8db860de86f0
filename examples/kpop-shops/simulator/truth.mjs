export const versions = ["v1", "v2", "v3"];

/** The records that a version of the parser gives for a page at the shop's `now`. Those of v3 are the truth. */
export function expectedRecords(shop, page, version = "v3") {
  if (!versions.includes(version)) throw new Error(`The parser has no version "${version}".`);
  return page.items.map((item) => {
    const { id, title, url, price, period, category, soldOut } = { ...item, ...item.misread[version] };
    const ended = period.endsAt !== null && new Date(period.endsAt) < shop.now;
    const unlessSoldOut = ended ? "expired" : "active";
    return { id, title, url, price, period, category, status: soldOut ? "sold_out" : unlessSoldOut };
  });
}

const fields = {
  "period.endsAt": (record) => record.period.endsAt,
  "period.startsAt": (record) => record.period.startsAt,
  status: (record) => record.status,
};

/** Every change between two versions, one per occurrence. `url` is the page's. A change to the truth is intended. */
export function expectedChanges(shops, baseline, candidate) {
  return shops.flatMap((shop) => shop.pages.flatMap((page) => changesOn(shop, page, baseline, candidate)));
}

function changesOn(shop, page, baseline, candidate) {
  const [olds, news, truths] = [baseline, candidate, "v3"].map((version) => expectedRecords(shop, page, version));
  return truths.flatMap((truth, index) =>
    Object.entries(fields)
      .map(([field, read]) => {
        const [before, after] = [read(olds[index]), read(news[index])];
        return { source: shop.id, url: page.url, id: truth.id, field, before, after, intended: after === read(truth) };
      })
      .filter(({ before, after }) => before !== after),
  );
}
