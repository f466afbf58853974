/** A seeded generator (mulberry32), so that a failing case can be had again. */
export function seeded(seed) {
  let state = seed >>> 0;
  const fraction = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(fraction() * limit);
  return { below, chance: (odds) => fraction() < odds, pick: (items) => items[below(items.length)] };
}

const DAMAGES = [
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at, random) => bytes.fill(random.below(256), at, Math.min(at + 1, bytes.length)),
  (bytes, at, random) => bytes.fill(random.pick([0, 0x7f, 0xff]), at, Math.min(at + 8, bytes.length)),
  (bytes, at, random) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + random.below(64))]),
  (bytes, at, random) => Buffer.concat([bytes.subarray(0, at + random.below(64)), bytes.subarray(at)]),
];

/** `count` damaged copies of a text or buffer: cut, overwritten, with a piece dropped or repeated. */
export function* mutations(original, count, seed = 1) {
  const random = seeded(seed);
  for (let made = 0; made < count; made++) {
    let bytes = Buffer.from(original);
    for (let left = 1 + random.below(3); left > 0; left--) {
      bytes = random.pick(DAMAGES)(bytes, random.below(bytes.length), random);
    }
    yield bytes;
  }
}
