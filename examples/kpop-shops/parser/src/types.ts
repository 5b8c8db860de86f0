/** An item as its platform shows it, before any of its text is interpreted. */
export interface Card {
  id: string;
  title: string;
  href: string;
  price: number | null;
  /** The platform's own mark. A shop may say so in the title instead. */
  soldOut: boolean;
}

/** When entries or orders are taken, as ISO 8601 instants in Korean time. */
export interface Period {
  startsAt: string | null;
  endsAt: string | null;
}

export type Category = "fan_sign" | "video_call" | "merchandise";

export type Status = "active" | "expired" | "sold_out";

export interface Item {
  id: string;
  title: string;
  url: string;
  price: number | null;
  period: Period;
  category: Category;
  status: Status;
}
