package duckdb

/*
// DuckDB's own file system, which the driver links in and does not bind.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

void duckdb_connection_get_client_context(void *connection, void **context);
void duckdb_destroy_client_context(void **context);
void *duckdb_client_context_get_file_system(void *context);
void duckdb_destroy_file_system(void **system);
void *duckdb_file_system_error_data(void *system);
void *duckdb_create_file_open_options(void);
int duckdb_file_open_options_set_flag(void *options, int flag, bool value);
void duckdb_destroy_file_open_options(void **options);
int duckdb_file_system_open(void *system, const char *path, void *options, void **file);
int64_t duckdb_file_handle_read(void *file, void *buffer, int64_t size);
void *duckdb_file_handle_error_data(void *file);
void duckdb_destroy_file_handle(void **file);
int duckdb_error_data_error_type(void *error);
const char *duckdb_error_data_message(void *error);
void duckdb_destroy_error_data(void **error);
*/
import "C"

import (
	"context"
	"errors"
	"io"
	"unsafe"

	driver "github.com/duckdb/duckdb-go/v2"
)

const (
	// downloadPiece is how much of a file is in memory at a time, and how much one request asks for.
	downloadPiece = 16 << 20
	fileFlagRead  = 1
)

// Download writes out a file that only the engine can reach, a piece at a time. SQL could only give it whole.
func (c *Conn) Download(ctx context.Context, path string, to io.Writer) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Secrets are looked up within a transaction.
	if _, err := c.conn.ExecContext(ctx, "BEGIN"); err != nil {
		return explain(ctx, err)
	}
	err = c.conn.Raw(func(raw any) error {
		return download(ctx, connectionOf(raw).Ptr, path, to)
	})
	_, ended := c.conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK")
	return explain(ctx, errors.Join(err, ended))
}

func download(ctx context.Context, connection unsafe.Pointer, path string, to io.Writer) error {
	var client, file unsafe.Pointer
	C.duckdb_connection_get_client_context(connection, &client)
	defer C.duckdb_destroy_client_context(&client)
	system := C.duckdb_client_context_get_file_system(client)
	defer C.duckdb_destroy_file_system(&system)
	options := C.duckdb_create_file_open_options()
	defer C.duckdb_destroy_file_open_options(&options)
	C.duckdb_file_open_options_set_flag(options, fileFlagRead, true)
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	if C.duckdb_file_system_open(system, name, options, &file) != 0 {
		return takeError(C.duckdb_file_system_error_data(system))
	}
	defer C.duckdb_destroy_file_handle(&file)

	for piece := make([]byte, downloadPiece); ctx.Err() == nil; {
		n := C.duckdb_file_handle_read(file, unsafe.Pointer(&piece[0]), downloadPiece)
		if n < 0 {
			return takeError(C.duckdb_file_handle_error_data(file))
		}
		if _, err := to.Write(piece[:n]); err != nil || n == 0 {
			return err
		}
	}
	return context.Cause(ctx)
}

// takeError makes of the engine's error what the driver would, and frees it.
func takeError(data unsafe.Pointer) error {
	defer C.duckdb_destroy_error_data(&data)
	return &driver.Error{Type: driver.ErrorType(C.duckdb_error_data_error_type(data)), Msg: C.GoString(C.duckdb_error_data_message(data))}
}
