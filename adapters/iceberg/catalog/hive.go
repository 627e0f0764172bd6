package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
)

// Field numbers in the metastore's Thrift definition.
const (
	resultSuccess   = 0
	resultNoObject  = 2
	tableParameters = 9
)

// locateInHive tries each metastore of a list until one can be reached.
func (c Catalog) locateInHive(ctx context.Context, id identifier) (string, error) {
	if c.Properties.IsTrue("hive.kerberos-authentication") {
		return "", errors.New("a Hive metastore behind Kerberos is not supported; name the table's metadata file instead")
	}
	var err error
	for uri := range strings.SplitSeq(c.Properties["uri"], ",") {
		address, parseErr := url.Parse(strings.TrimSpace(uri))
		if parseErr != nil || address.Hostname() == "" {
			return "", errors.New("its uri is not of the form thrift://HOST:PORT")
		}
		host := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "9083"))
		var conn net.Conn
		if conn, err = (&net.Dialer{Timeout: timeout / 3}).DialContext(ctx, "tcp", host); err == nil {
			return askMetastore(ctx, conn, id)
		}
		err = fmt.Errorf("cannot reach %s: %w", host, rootCause(err))
	}
	return "", err
}

func askMetastore(ctx context.Context, conn net.Conn, id identifier) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // This also ends a read that hangs.
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), &thrift.TConfiguration{})
	client := thrift.NewTStandardClient(protocol, protocol)

	// Hive before 2.3 has only get_table, and Hive 4 only get_table_req, which wraps both name and table in a struct.
	name, result := thriftStruct{1: id.database(), 2: id.table}, thriftStruct{}
	_, err := client.Call(ctx, "get_table_req", thriftStruct{1: name}, result)
	table := result.child(resultSuccess).child(1)
	if failure := thrift.TApplicationException(nil); errors.As(err, &failure) && failure.TypeId() == thrift.UNKNOWN_METHOD {
		_, err = client.Call(ctx, "get_table", name, result)
		table = result.child(resultSuccess)
	}
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer in time", conn.RemoteAddr())
	case err != nil:
		return "", fmt.Errorf("%s did not answer as a Hive metastore does: %w", conn.RemoteAddr(), err)
	case result.child(resultNoObject) != nil:
		return "", errNoTable
	case table == nil:
		return "", fmt.Errorf("the metastore failed: %v", result.child(1)[1])
	}
	parameters, _ := table[tableParameters].(map[string]string)
	return metadataLocation(parameters)
}
