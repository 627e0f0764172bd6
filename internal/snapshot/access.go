package snapshot

// Access is what an engine needs to reach remote files. It holds no credentials, so it may be printed.
type Access struct {
	// Extensions are the DuckDB extensions to load.
	Extensions []string
	// Secrets are to be made from the machine's own credentials.
	Secrets []Secret
	// UserSecrets lists the buckets and containers that are left to secrets which the user makes.
	UserSecrets []string
}

// Secret says where the paths that start with Scope are served from.
type Secret struct {
	Name string
	// Type is "s3" or "gcs".
	Type, Scope string
	// Endpoint is a host, with any port and path. Empty means the cloud's own.
	Endpoint, Region     string
	PlainHTTP, PathStyle bool
	// RoleProfile is the AWS profile in use, if it assumes a role.
	RoleProfile string
}
