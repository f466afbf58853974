/**
 * How the names of the PostgreSQL server's API begin, as regular expressions. It has no prefix of its own, so these
 * are the families that extensions use, and the server's own modules, which conda's libpq ships without it. Where
 * the server lies beside a module, its exports count instead.
 */
export const POSTGRESQL_NAMES = String.raw`
  pg_ PG_ pg(?:stat_|Buffer|Wal) SPI_ pq_ pqsignal$ palloc pfree$ repalloc pn?strdup$ psprintf$ pchomp$
  err(?:start|finish|code|msg|detail|hint|context|save_|position|hide|_generic) error_context_stack$ elog_
  (?:pre_)?format_elog_string$ set_errcontext_domain$ (?:Copy|Free)ErrorData$ FlushErrorState$ ReThrowError$
  \w*MemoryContext \w*ResourceOwner AllocSet (?:Top|Cur)TransactionContext$ (?:Portal|Error|Message)Context$
  (?:Direct|Oid|CallerFInfo)?(?:Input|Output|Send|Receive)?FunctionCall fmgr_ \w+_MultiFuncCall$ InitMaterializedSRF$
  get_(?:fn_|call_|typ|rel_|att|func_|namespace_|element_type|base_element|database_|role_|extension_|opfamily_)
  getType(?:In|Out)putInfo$ format_(?:type|procedure|operator) lookup_(?:type_cache|rowtype_) quote_(?:ident|literal|qual)
  \w+StringInfo cstring_to_text text_to_cstring text(?:in|out|eq|_[gl][et])$ varstr_ datum(?:Copy|IsEqual|Transfer)$
  (?:numeric|timestamp|timestamptz|interval|date|time|uuid|jsonb|enum)_(?:in|out|cmp|eq|[gl][et]|mi|pl|add|sub|mul|div)$
  (?:bytea|bpchar|name|oid|bool|int[248]|float[48])(?:in|out|cmp|eq|[gl][et])(?:_internal)?$ int64_to_numeric$
  float_(?:over|under)flow_error$ \w*Jsonb escape_json (?:de)?construct_(?:md_|empty_)?array \w+ArrayResult$ ArrayGet
  array_(?:contains_nulls|create_iterator|iterate)$ \w*[eE]xpanded(?:_record|Object) (?:de)?toast_
  heap_(?:form|deform|modify|copy|free|get) HeapTuple \w*TupleDesc BuildTupleFrom \w*TupleTableSlot$ TTSOps nocache
  tuple(?:store|sort)_ slot_get (?:table|index|relation)_(?:open|close|form_|deform_|getproc) systable_ ScanKey
  Relation(?:Get|IdGet|Close) RangeVar \w*SysCache CacheRegister Catalog \w*Snapshot \w*Transaction \w*Xact XLog GenericXLog
  (?:Read|Release|Lock|UnlockRelease)Buffer MarkBufferDirty$ (?:Local)?Buffer(?:Block|Get|Desc) NBuffers$ Page(?:Init|Get|Add)
  ItemPointer smgr visibilitymap_ _bt_ _hash_ LWLock (?:Un)?[lL]ockRelation s_lock$ \w*Shmem \w+_shmem_exit$ on_proc_exit$ dsm_ dsa_
  \w*BackgroundWorker (?:Wait|Reset|Set)Latch My(?:Proc|Latch|Database|Bgworker|Backend|Start) \w*Interrupt(?:s|Pending|HoldoffCount)$
  DefineCustom \w*GUC (?:Get|Set)ConfigOption ProcessConfigFile$ (?:maintenance_)?work_mem$ process_shared_preload_
  (?:Executor\w+|ProcessUtility|planner|post_parse_analyze|shmem_\w+|object_access|ClientAuthentication|emit_log)_hook$
  standard_(?:Executor|ProcessUtility|planner) Exec(?:Init|Store|Eval|Drop|Fetch|Force|Prepare|ReScan|Async|Find|Get|Open)
  Explain(?:Prop|Print|Begin|End|Query) GetForeign GetUser GetDatabaseEncoding GetCurrentTimestamp$ superuser aclcheck_
  lappend lcons$ list_(?:make|member|concat|copy|delete|free|append_unique|nth) bms_ copyObjectImpl$ expr(?:Type|Location)
  make(?:Array|Boolean|Const|DefElem|Integer|Node|ParamList|RangeVar|String|TargetEntry|TypeName|Var) defGet
  hash_(?:create|destroy|search|seq_|bytes|estimate|get_num) check_stack_depth$ check_function_bodies$ qsort_arg$
  (?:Allocate|Free)(?:File|Dir)$ (?:Open|Close)TransientFile$ OutputPlugin logicalrep_ tsearch_ (?:add|mul)_size$ strl(?:cpy|cat)$
  check_encoding_conversion_args$ report_(?:invalid_encoding|untranslatable_char)$ LocalToUtf$ UtfToLocal$
  (?:latin2mic|mic2latin)(?:_with_table)?$ local2local$ (?:read|search)stoplist$ lowerstr str_to(?:lower|upper)$ scanint8$
  (?:Acquire|Release)ExternalFD$ WalR(?:cv|eceiver) replorigin_ Get\w*Publication is_publishable_ pub_(?:collist|form)_
  \w*Cached(?:Plan|Expression) ReleaseAllPlanCacheRefs cached_function_ (?:cfunc_)?resolve_polymorphic_ (?:Unp|P)inPortal$
  (?:Create|Free)ExecutorState$ (?:Create|Free|MakePerTuple)ExprContext$ ExprEval \w+DestReceiver DatumGetEOHP$ EOH_
  Get(?:CurrentCommandId|CommandTagName|ErrorContextStack)$ CommandCounterIncrement$ CheckFunctionValidatorAccess$
  (?:get)?(?:internal)?errposition$ internalerrquery$ parser_errposition$ function_parse_error_ unpack_sql_state$
  raw_parser$ core_yylex$ scanner_(?:init|finish|isspace)$ stringToNode$ SplitIdentifierString$ NameListToString$
  LookupTypeName typeStringToTypeName$ typenameTypeId type_is_ get_(?:array_type|collation_|partition_) RelnameGetRelid$
  coerce_to_ domain_check$ contain_\w+_functions$ expression_tree_ exprTypmod$ make_(?:and|or|op)clause$ addRTE
  convert_tuples_by_ execute_attr_map_ (?:build|free)_attrmap free_conversion_map$ expand_(?:array|generated_columns)
  check_and_fetch_column_list$ find_rendezvous_variable$ guc_(?:malloc|free|strdup)$ EmitWarningsOnPlaceholders$`;
