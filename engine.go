package lakediff

// Engine says where SQL runs. The zero value is an embedded DuckDB with its own defaults.
type Engine struct {
	// Spark is the address of a Spark Connect server, "sc://HOST:PORT", to run on in place of DuckDB.
	Spark string

	// MemoryLimit is a size such as "2GB". Work that does not fit spills to disk.
	MemoryLimit string
	// Threads limits the threads that DuckDB uses.
	Threads int
	// TempDir is where the private folder for spilled data is made. Empty means the system's.
	TempDir string
	// Init is SQL to run first, such as secrets and settings. It is never part of a printed program.
	Init string

	// Offline downloads nothing and refuses remote paths. LAKEDIFF_OFFLINE=1 in the environment does so too.
	Offline bool
	// Notify, if set, is told of what should not happen unannounced, such as the download of an extension.
	Notify func(message string)
}
