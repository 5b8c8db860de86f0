export async function summarise(text: string): Promise<string | null> {
  try {
    const response = await fetch("https://model.example/v1/summaries", { method: "POST", body: text });
    return await response.text();
  } catch {
    return null;
  }
}
