import type { Category } from "./types.ts";

export function categoryOf(title: string): Category {
  // Video calls come first, since shops call them "영상통화 팬사인회" (video call fan sign).
  if (/영상통화|영통|video call/i.test(title)) return "video_call";
  if (/팬사인회|fan ?sign/i.test(title)) return "fan_sign";
  return "merchandise";
}
