// Most runs have no config file, no glob and no mistake to correct, so these packages load on first use.
/* eslint-disable @typescript-eslint/no-require-imports */

export function jsonc(): typeof import('jsonc-parser') {
  return require('jsonc-parser');
}

export function picomatch(): typeof import('picomatch') {
  return require('picomatch');
}

export function levenshtein(): typeof import('fastest-levenshtein') {
  return require('fastest-levenshtein');
}
