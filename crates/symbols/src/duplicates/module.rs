//! A file under suspicion: all its functions and variables, and its code. The output of a link looks the same.

use super::sources::{ObjectTables, Source, pages_of};
use linkcheck_formats::{
    elf::code::{Code, Definition, FullTable, Function, Linkage, LinkedCode, ObjectCode, Storage, Target},
    elf::{Entry, Key, Reference, Version},
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{
    cell::{OnceCell, RefCell},
    hash::BuildHasher,
    ops::Deref,
    rc::Rc,
};

/// Decoding all of a file with more functions would cost far more than the rest of its check.
const MAX_SCANNED_FUNCTIONS: usize = 5000;

/// A linked file is one part, and each object of a link another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub part: usize,
    pub address: u64,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    definition: Definition<'a>,
    pub part: usize,
    pub export: Option<Export<'a>>,
}

#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub version: Option<Version<'a>>,
    /// Whether the file's own references go through the loader, and so may reach another file's definition.
    pub is_replaceable: bool,
    is_protected: bool,
}

impl<'a> Export<'a> {
    fn of(entry: &Entry<'a>, is_symbolic: bool) -> Self {
        let is_protected = entry.is_protected();
        Self {
            version: entry.version(),
            is_replaceable: entry.is_relocated() && !is_protected && !is_symbolic,
            is_protected,
        }
    }
}

impl<'a> Deref for Symbol<'a> {
    type Target = Definition<'a>;

    fn deref(&self) -> &Definition<'a> {
        &self.definition
    }
}

impl<'a> Symbol<'a> {
    pub fn place(&self) -> Place {
        Place { part: self.part, address: self.address }
    }

    pub fn is_replaceable(&self) -> bool {
        self.export.is_some_and(|it| it.is_replaceable)
    }

    pub fn is_vague(&self) -> bool {
        matches!(self.linkage, Linkage::Weak | Linkage::Unique)
    }

    pub fn reference(&self) -> Reference<'a> {
        Reference { key: Key::new(self.name), version: self.export.and_then(|it| it.version), weak: false, copy: false }
    }
}

/// What an operand comes to.
pub enum Referent<'m, 'a> {
    Own(&'m Symbol<'a>),
    Import(Reference<'m>),
    Nameless(Place),
}

impl<'m> Referent<'m, '_> {
    pub fn name(&self) -> Option<&'m [u8]> {
        match self {
            Self::Own(symbol) => Some(symbol.name),
            Self::Import(reference) => Some(reference.key.name()),
            Self::Nameless(_) => None,
        }
    }

    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Own(symbol) => Some(symbol.place()),
            Self::Import(_) => None,
            Self::Nameless(place) => Some(*place),
        }
    }
}

/// A function that refers to a symbol, and whether it changes it.
pub type User = (Place, bool);

#[derive(Default)]
pub struct Module<'a> {
    parts: Vec<Box<dyn Code + 'a>>,
    /// In order of place.
    pub symbols: Vec<Symbol<'a>>,
    /// By [`key_of`], so that two files are compared without touching the names that only one has.
    by_key: FxHashMap<u64, usize>,
    functions: RefCell<FxHashMap<Place, Option<Rc<Function>>>>,
    has_replaceable_variables: OnceCell<bool>,
    /// Whether its code is searched for users however much there is, as a project's own is.
    is_always_scanned: bool,
    is_small: OnceCell<bool>,
    users: OnceCell<FxHashMap<Place, Vec<User>>>,
}

impl<'a> Module<'a> {
    pub fn of(source: &'a Source) -> Self {
        Self { is_always_scanned: source.is_built, ..Self::read(source) }
    }

    fn read(source: &'a Source) -> Self {
        match (&source.contents, source.binary().zip(source.linked())) {
            (Some(contents), linked) => Self::of_objects(source.objects(), |name| match linked {
                Some((_, (file, dynamic))) => {
                    Some(Export::of(&dynamic.definition(&Key::new(name))?, file.image.binds_symbolically()))
                }
                None => contents.exports.get(name).map(|&is_replaceable| Export {
                    version: None,
                    is_replaceable,
                    is_protected: !is_replaceable,
                }),
            }),
            (None, Some((binary, (file, dynamic)))) => {
                let code = LinkedCode::new(pages_of(binary, None), &file.image, dynamic);
                let is_symbolic = file.image.binds_symbolically();
                let exported = dynamic.definitions().map(|it| {
                    // The offset of a thread-local variable is no address.
                    let address = if it.is_thread_local() { u64::MAX } else { it.address() };
                    let (name, size, is_function, linkage) = (it.name(), it.size(), it.is_function(), it.linkage());
                    let definition = Definition { name, address, size, is_function, linkage, source: b"" };
                    Symbol { definition, part: 0, export: Some(Export::of(&it, is_symbolic)) }
                });
                // A name with a version is a copy of a library's variable, or an old version of an export.
                let is_private = |it: &Definition<'_>| {
                    let is_local = matches!(it.linkage, Linkage::Static | Linkage::Hidden);
                    is_local || !it.name.contains(&b'@') && dynamic.lookup(&Key::new(it.name)).next().is_none()
                };
                let private = source.table().into_iter().flat_map(|it| it.definitions(|_, _| true)).filter(is_private);
                // `.symtab` repeats the exports. Growing a list of this size would touch its memory twice.
                let mut symbols =
                    Vec::with_capacity(source.table().map_or(0, FullTable::symbol_count).max(dynamic.symbol_count()));
                symbols.extend(exported.chain(private.map(|definition| Symbol { definition, part: 0, export: None })));
                Self::new(vec![Box::new(code)], symbols)
            }
            (None, None) => Self::default(),
        }
    }

    pub fn of_objects(objects: &'a [ObjectTables], export_of: impl Fn(&[u8]) -> Option<Export<'a>>) -> Self {
        let (mut parts, mut symbols): (Vec<Box<dyn Code>>, _) = (Vec::new(), Vec::new());
        for (part, object) in objects.iter().enumerate() {
            parts.push(Box::new(ObjectCode::new(pages_of(&object.file, object.member), &object.layout, &object.table)));
            symbols.extend(object.table.definitions(|_, _| true).map(|definition| {
                let export = (definition.linkage != Linkage::Static).then(|| export_of(definition.name)).flatten();
                Symbol { definition, part, export }
            }));
        }
        Self::new(parts, symbols)
    }

    fn new(parts: Vec<Box<dyn Code + 'a>>, mut symbols: Vec<Symbol<'a>>) -> Self {
        // Of several names for one place, the last is the one that is found.
        symbols.sort_by_cached_key(|it| (it.place(), it.export.is_some(), it.linkage != Linkage::Static));
        let by_key = symbols.iter().enumerate().rev().map(|(index, it)| (key_of(it.source, it.name), index)).collect();
        Self { parts, symbols, by_key, ..Self::default() }
    }

    pub fn named(&self, source: &[u8], name: &[u8]) -> Option<&Symbol<'a>> {
        self.symbols.get(*self.by_key.get(&key_of(source, name))?).filter(|it| it.name == name)
    }

    /// The symbols that both define, with the same source file if they are static, in this one's order. A function
    /// that is strong in neither tells nothing, and most twins are such inline code.
    pub fn twins<'m>(&'m self, other: &'m Self) -> Vec<[&'m Symbol<'a>; 2]> {
        let tells = |it: &&Symbol<'_>| !it.is_function || it.linkage == Linkage::Strong;
        let twin = |(key, &own): (&u64, &usize)| {
            let twins = [other.symbols.get(*other.by_key.get(key)?)?, self.symbols.get(own)?];
            let [y, x] = twins;
            (twins.iter().any(tells) && x.name == y.name).then_some((own, [x, y]))
        };
        let mut twins: Vec<_> = self.by_key.iter().filter_map(twin).collect();
        twins.sort_unstable_by_key(|&(own, _)| own);
        twins.into_iter().map(|(_, twins)| twins).collect()
    }

    /// The function that starts at a place, or the variable that holds it.
    pub fn symbol_at(&self, place: Place) -> Option<&Symbol<'a>> {
        let symbol = self.symbols.get(self.symbols.partition_point(|it| it.place() <= place).checked_sub(1)?)?;
        let reach = if symbol.is_function { 1 } else { symbol.size.max(1) };
        (symbol.part == place.part && place.address - symbol.address < reach).then_some(symbol)
    }

    pub fn referent(&self, part: usize, target: Target) -> Option<Referent<'_, 'a>> {
        Some(match target {
            Target::Address(address) => {
                let place = Place { part, address };
                self.symbol_at(place).map_or(Referent::Nameless(place), Referent::Own)
            }
            Target::Symbol(index) => {
                let reference = self.parts.get(part)?.reference(index)?;
                self.named(b"", reference.key.name()).map_or(Referent::Import(reference), Referent::Own)
            }
        })
    }

    pub fn initializers(&self) -> Vec<Place> {
        let parts = self.parts.iter().enumerate();
        parts
            .flat_map(|(part, code)| code.initializers().into_iter().map(move |address| Place { part, address }))
            .collect()
    }

    pub fn function(&self, place: Place) -> Option<Rc<Function>> {
        let decode = || self.parts.get(place.part)?.function(place.address).map(Rc::new);
        self.functions.borrow_mut().entry(place).or_insert_with(decode).clone()
    }

    pub fn storage(&self, place: Place) -> Storage {
        match self.parts.get(place.part) {
            _ if place.address == u64::MAX => Storage::Zeroed,
            code => code.map_or(Storage::Constant, |it| it.storage(place.address)),
        }
    }

    pub fn text(&self, place: Place) -> Option<Vec<u8>> {
        self.parts.get(place.part)?.text(place.address)
    }

    pub fn pointers_in(&self, symbol: &Symbol<'_>) -> Vec<Target> {
        let range = symbol.address..symbol.address.saturating_add(symbol.size);
        self.parts.get(symbol.part).map(|it| it.pointers(range)).unwrap_or_default()
    }

    /// Whether its code refers to a symbol, other than through the loader.
    pub fn uses_directly(&self, symbol: &Symbol<'_>) -> bool {
        // Where one exported variable is reached through the loader, so are all that are reached at all.
        let is_replaceable = |it: &Symbol<'_>| !it.is_function && it.linkage == Linkage::Strong && it.is_replaceable();
        let is_unused = symbol.export.is_some_and(|it| !it.is_protected)
            && !symbol.is_function
            && *self.has_replaceable_variables.get_or_init(|| self.symbols.iter().any(is_replaceable));
        !is_unused && !self.users_of(symbol).is_empty()
    }

    /// The first call decodes every function. A file that is too large for that shows no users.
    pub fn users_of(&self, symbol: &Symbol<'_>) -> &[User] {
        self.users.get_or_init(|| self.find_users()).get(&symbol.place()).map_or(&[], Vec::as_slice)
    }

    pub fn is_scanned(&self) -> bool {
        let count = || self.parts.iter().map(|it| it.functions().len()).sum::<usize>();
        self.is_always_scanned || *self.is_small.get_or_init(|| count() <= MAX_SCANNED_FUNCTIONS)
    }

    fn find_users(&self) -> FxHashMap<Place, Vec<User>> {
        let mut users: FxHashMap<Place, Vec<User>> = FxHashMap::default();
        if !self.is_scanned() {
            return users;
        }
        for (part, code) in self.parts.iter().enumerate() {
            let mut places = FxHashMap::default();
            for address in code.functions() {
                for operand in code.function(address).into_iter().flat_map(|it| it.operands) {
                    let place =
                        *places.entry(operand.target).or_insert_with(|| match self.referent(part, operand.target) {
                            Some(Referent::Own(symbol)) => Some(symbol.place()),
                            _ => None,
                        });
                    let Some(users) = place.map(|place| users.entry(place).or_default()) else { continue };
                    let user = Place { part, address };
                    match users.last_mut().filter(|(last, _)| *last == user) {
                        Some((_, is_modified)) => *is_modified |= operand.is_modified,
                        None => users.push((user, operand.is_modified)),
                    }
                }
            }
        }
        users
    }
}

/// Only static symbols have a source file.
fn key_of(source: &[u8], name: &[u8]) -> u64 {
    FxBuildHasher.hash_one((source, name))
}
