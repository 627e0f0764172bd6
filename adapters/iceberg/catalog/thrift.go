package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// thriftStruct holds a struct's strings, structs and maps of strings, by field number.
// That is all that one lookup needs, where the generated metastore client has over 100,000 lines.
type thriftStruct map[int16]any

func (s thriftStruct) child(field int16) thriftStruct {
	child, _ := s[field].(thriftStruct)
	return child
}

// Write sends the strings and structs.
func (s thriftStruct) Write(ctx context.Context, out thrift.TProtocol) error {
	err := out.WriteStructBegin(ctx, "")
	for _, field := range slices.Sorted(maps.Keys(s)) {
		switch value := s[field].(type) {
		case string:
			err = errors.Join(err, out.WriteFieldBegin(ctx, "", thrift.STRING, field), out.WriteString(ctx, value))
		case thriftStruct:
			err = errors.Join(err, out.WriteFieldBegin(ctx, "", thrift.STRUCT, field), value.Write(ctx, out))
		}
		err = errors.Join(err, out.WriteFieldEnd(ctx))
	}
	return errors.Join(err, out.WriteFieldStop(ctx), out.WriteStructEnd(ctx))
}

// Read skips fields of other types. It is for the binary protocol, which marks the end of nothing but a struct.
func (s thriftStruct) Read(ctx context.Context, in thrift.TProtocol) error {
	for {
		_, kind, field, err := in.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		switch kind {
		case thrift.STRING:
			s[field], err = in.ReadString(ctx)
		case thrift.STRUCT:
			s[field] = thriftStruct{}
			err = s.child(field).Read(ctx, in)
		case thrift.MAP:
			s[field], err = readStringMap(ctx, in)
		default:
			err = in.Skip(ctx, kind)
		}
		if err != nil {
			return err
		}
	}
}

// readStringMap skips the entries of any other map.
func readStringMap(ctx context.Context, in thrift.TProtocol) (map[string]string, error) {
	keyKind, valueKind, size, err := in.ReadMapBegin(ctx)
	entries := map[string]string{}
	for i := 0; i < size && err == nil; i++ {
		if keyKind != thrift.STRING || valueKind != thrift.STRING {
			err = errors.Join(in.Skip(ctx, keyKind), in.Skip(ctx, valueKind))
			continue
		}
		var key string
		if key, err = in.ReadString(ctx); err == nil {
			entries[key], err = in.ReadString(ctx)
		}
	}
	return entries, err
}
