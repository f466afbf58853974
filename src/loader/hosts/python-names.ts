import { once } from '../../support/collections';

/** What follows `Py` in the names that CPython 3.8 to 3.15 exports, up to the underscore. `PyArray_` is NumPy's. */
const FAMILIES = `ABIInfo AIter Arena Arg AST AsyncGen BaseObject Bool Buffer ByteArray(?:Iter)? Bytes(?:Iter|Writer)?
  CFunction CMethod CallIter Callable Capsule Cell ClassMethod(?:Descr)? Code Codec Compile Complex Config
  Context(?:Token|Var)? Coro CriticalSection2? Descr Dict(?:Items|Keys|Values|Proxy|(?:Rev)?Iter(?:Item|Key|Value))?
  Ellipsis Enum Err Eval Exc Exception(?:Class)? File Filter Float FPE Frame(?:LocalsProxy)? Frozen(?:Dict|Set) Function
  Future GC GILState Gen GetSetDescr Hash Import Index Init InitConfig InstanceMethod Interpreter(?:Guard|State|View) Iter
  List(?:(?:Rev)?Iter)? Long(?:RangeIter|Writer)? Map Mapping Marshal Mem Member(?:Descr)? MemoryView Method(?:Descr)?
  Module(?:Def)? Monitoring Mutex Node Number ODict(?:Items|Iter|Keys|Values)? OS Object Parser PickleBuffer PreConfig
  Property Range(?:Iter)? RefTracer Reversed Run SeqIter Sequence Set(?:Iter)? Signal Slice State StaticMethod Status
  StdPrinter StructSequence Super Symtable Sys Thread(?:State)? Time Token TraceBack TraceMalloc Tuple(?:Iter)? Type
  Unicode(?:(?:Decode|Encode|Translate)Error|Iter|Writer|UCS[24])? Unstable Vectorcall Weakref WideStringList
  Wrapper(?:Descr)? Zip`;

const families = once(() => new RegExp(`^Py(?:${FAMILIES.replace(/\s+/g, '|')})_`));

/** The interpreter's own API, its private one, and PyPy's spelling of both. The long pattern is slow to compile. */
export function isPythonName(name: string): boolean {
  return name.startsWith('_Py') || (name.startsWith('Py') && (/^Py(?:_|Py)/.test(name) || families().test(name)));
}
