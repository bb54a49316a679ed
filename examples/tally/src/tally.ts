export class Tally {
  private readonly counts = new Map<string, number>();

  add(word: string): number {
    const count = (this.counts.get(word) ?? 0) + 1;
    this.counts.set(word, count);
    return count;
  }

  lines(): string[] {
    return [...this.counts].map(([word, count]) => `${count} ${word}`);
  }
}
