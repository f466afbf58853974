/** Seeded link problems: a few objects, archives and shared libraries in assembly, and a command with random options. */
import { seeded } from '../support/mutate';

const FUNCTIONS = ['f0', 'f1', 'f2', 'f3', 'f4', 'f5', 'f6'];
const VARIABLES = ['v0', 'v1'];
const NAMES = [...FUNCTIONS, ...VARIABLES];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** `{ files, build, driver, words }`: write the files, run `build` in a shell, and link with `words`. */
export function randomProject(seed) {
  const random = seeded(seed);
  const driver = random.chance(0.15) ? random.pick(['gcc', 'clang-19']) : null;
  const plan = randomPlan(random);
  const files = {};
  for (const unit of plan.units) files[`${unit.name}.s`] = assembly(random, unit, driver ? 'main' : '_start');
  const build = [
    'mkdir private',
    ...plan.units.map(({ name }) => `as ${name}.s -o ${name}.o`),
    ...plan.archives.map((archive) => archiveCommand(random, archive)),
    ...plan.libraries.map((library, index) => libraryCommand(random, library, plan.libraries.slice(0, index), files)),
  ];
  const words = linkWords(random, plan, files, driver);
  return { files, build: build.join('\n'), driver, words };
}

/** Most names have one home, so that many links succeed; some have none or two. */
function randomPlan(random) {
  const unit = (name, isShared = false) => ({ name, isShared, defines: [] });
  const objects = times(1 + random.below(2), (index) => unit(index === 0 ? 'main' : 'extra'));
  const archives = times(random.below(4), (index) => ({
    name: `a${index}`,
    members: times(1 + random.below(3), (member) => unit(`a${index}m${member}`)),
  }));
  const libraries = times(random.below(4), (index) => ({
    ...unit(`s${index}`, true),
    directory: random.chance(0.15) ? 'private' : '.',
  }));
  const units = [...objects, ...archives.flatMap(({ members }) => members), ...libraries];
  for (const name of NAMES) {
    const homes = random.chance(0.06) ? 0 : random.chance(0.25) ? 2 : 1;
    for (const home of new Set(times(homes, () => random.pick(units)))) home.defines.push(name);
  }
  return { objects, archives, libraries, units };
}

function assembly(random, { name, isShared, defines }, entry) {
  const others = NAMES.filter((it) => !defines.includes(it));
  const declarations = [];
  const declared = new Set();
  const reference = () => {
    const target = random.pick(random.chance(0.15) || others.length === 0 ? NAMES : others);
    if (others.includes(target) && !declared.has(target)) {
      declared.add(target);
      if (random.chance(0.12)) declarations.push(`.weak ${target}`);
      if (!isShared && random.chance(0.04)) declarations.push(`.hidden ${target}`);
    }
    return use(random, target, isShared);
  };
  const code = (most) => times(random.below(most + 1), reference).join('\n');
  const parts = defines.map((symbol) => definition(random, symbol, code));
  if (name === 'main') parts.push(`.text\n.globl ${entry}\n${entry}:\n${reference()}\n${code(2)}\nret`);
  if (random.chance(0.15)) parts.push(`.section .text.idle,"ax"\n${code(1)}`);
  if (random.chance(0.04)) parts.push(`.section .init_array,"aw"\n.quad ${random.pick(FUNCTIONS)}`);
  if (random.chance(0.05)) parts.push(`.globl ${random.pick(NAMES)}`);
  if (random.chance(0.06)) parts.push(`.section hooks,"aw"\n.quad ${random.pick(FUNCTIONS)}`);
  if (!isShared && random.chance(0.04)) parts.push('.text\nmovq __start_hooks@GOTPCREL(%rip), %rax');
  if (!isShared && random.chance(0.08)) parts.push(wrapper(random.pick(FUNCTIONS.slice(0, 2))));
  return [...declarations, ...parts, '.section .note.GNU-stack,"",@progbits\n'].join('\n');
}

function use(random, target, isShared) {
  if (!isShared && random.chance(0.05))
    return random.pick([`movl $${target}, %eax`, `leaq ${target}(%rip), %rax`, `.quad ${target}`]);
  return FUNCTIONS.includes(target) ? `call ${target}@PLT` : `movq ${target}@GOTPCREL(%rip), %rax`;
}

function definition(random, symbol, code) {
  const isFunction = FUNCTIONS.includes(symbol);
  if (!isFunction && random.chance(0.35)) return `.comm ${symbol},8,8`;
  const comdat = random.chance(0.1);
  const kind = isFunction ? 'text' : 'data';
  const flags = `"${isFunction ? 'ax' : 'aw'}${comdat ? 'G' : ''}",@progbits${comdat ? `,${symbol},comdat` : ''}`;
  return [
    comdat || random.chance(0.7) ? `.section .${kind}.${symbol},${flags}` : `.${kind}`,
    `${random.chance(comdat ? 0.7 : 0.12) ? '.weak' : '.globl'} ${symbol}`,
    random.chance(0.07) ? `.hidden ${symbol}` : '',
    `.type ${symbol},@${isFunction ? 'function' : 'object'}`,
    `${symbol}:`,
    isFunction ? `${code(1)}\nret` : '.quad 1',
    `.size ${symbol},.-${symbol}`,
  ].join('\n');
}

function wrapper(name) {
  return `.section .text.wrap,"ax"\n.globl __wrap_${name}\n__wrap_${name}:\njmp __real_${name}@PLT`;
}

function archiveCommand(random, { name, members }) {
  const flags = random.chance(0.03) ? 'rcS' : random.chance(0.1) ? 'rcsT' : 'rcs';
  return `ar ${flags} lib${name}.a ${members.map((member) => `${member.name}.o`).join(' ')}`;
}

function libraryCommand(random, { name, directory }, earlier, files) {
  const needs = earlier.filter(() => random.chance(0.4)).map((it) => `${it.directory}/lib${it.name}.so`);
  const runPath = random.chance(0.5) ? `-rpath '$ORIGIN:$ORIGIN/private:$ORIGIN/..'` : '';
  files[`${name}.map`] = `${name.toUpperCase()} { global: *; };`;
  const versions = random.chance(0.15) ? `--version-script ${name}.map` : '';
  const output = `-soname lib${name}.so -o ${directory}/lib${name}.so`;
  return `ld -shared ${output} ${runPath} ${versions} ${name}.o ${needs.join(' ')}`;
}

/** The linker's arguments; for a driver, each option goes behind `-Wl,`. */
function linkWords(random, plan, files, driver) {
  const kind = random.pick([['-no-pie'], ['-pie'], ['-pie'], ['-shared'], ['-shared']]);
  const options = [...randomOptions(random, kind[0] === '-shared', files), ...inputWords(random, plan, files)];
  const forDriver = (word) => (/^-[^lL]/.test(word) ? `-Wl,${word}` : word);
  const words = options.flatMap((word) => (driver ? forDriver(word) : word.split(',')));
  return [...(driver || kind[0] !== '-no-pie' ? kind : []), '-L.', ...words];
}

function randomOptions(random, isShared, files) {
  files['exports.map'] = `{ global: ${random.pick(['f0; f1', 'f*', 'v0'])}; local: *; };`;
  const odds = {
    '--gc-sections': 0.25,
    '-z,defs': isShared ? 0.6 : 0.02,
    '--as-needed': 0.3,
    '--export-dynamic': 0.08,
    '--allow-shlib-undefined': 0.08,
    '--no-allow-shlib-undefined': isShared ? 0.2 : 0.02,
    '-rpath-link,.:private': 0.2,
    '-rpath,private': 0.05,
    '-Lprivate': 0.1,
    '--allow-multiple-definition': 0.04,
    '--unresolved-symbols=ignore-all': 0.015,
    '--warn-unresolved-symbols': 0.015,
    '-Bsymbolic': isShared ? 0.08 : 0,
    '--exclude-libs,ALL': 0.04,
    '--version-script,exports.map': isShared ? 0.12 : 0.02,
    [`-u,${random.pick(NAMES)}`]: 0.12,
    [`--wrap=${random.pick(FUNCTIONS.slice(0, 2))}`]: 0.1,
    [`--defsym=${random.pick(FUNCTIONS.slice(0, 3))}=${random.pick(FUNCTIONS.slice(3))}`]: 0.06,
  };
  return Object.keys(odds).filter((option) => random.chance(odds[option]));
}

function inputWords(random, { objects, archives, libraries }, files) {
  const named = (name, path) => (random.chance(0.5) && !path.startsWith('private') ? `-l${name}` : path);
  const all = [
    ...archives.map(({ name }) => named(name, `lib${name}.a`)),
    ...libraries.map(({ name, directory }) => named(name, `${directory}/lib${name}.so`)),
  ];
  const listed = shuffled(random, all).filter(() => random.chance(0.93));
  if (listed.length > 0 && random.chance(0.15)) listed.push(random.pick(listed));
  let pieces = listed.map((word) => decorated(random, word));
  if (pieces.length > 1 && random.chance(0.2)) pieces = [['--start-group', ...pieces.flat(), '--end-group']];
  else if (listed.length > 1 && random.chance(0.08)) pieces = [[script(random, listed, files)]];
  for (const { name } of objects)
    pieces.splice(random.chance(0.8) ? 0 : random.below(pieces.length + 1), 0, [`${name}.o`]);
  return pieces.flat();
}

function decorated(random, word) {
  if (random.chance(0.1)) return ['--whole-archive', word, '--no-whole-archive'];
  if (random.chance(0.1)) return ['--push-state', random.pick(['--as-needed', '--no-as-needed']), word, '--pop-state'];
  if (word.startsWith('-l') && random.chance(word.startsWith('-la') ? 0.1 : 0.02))
    return ['-Bstatic', word, '-Bdynamic'];
  return [word];
}

function script(random, words, files) {
  const entries = words.map((word) => (random.chance(0.25) ? `AS_NEEDED(${word})` : word));
  files['all.ld'] = `/* The libraries. */\n${random.pick(['GROUP', 'INPUT'])} ( ${entries.join(' ')} )\n`;
  return 'all.ld';
}

function shuffled(random, items) {
  const rest = [...items];
  return items.map(() => rest.splice(random.below(rest.length), 1)[0]);
}
