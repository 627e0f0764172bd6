package server

import (
	"fmt"
	"testing"
)

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ location, password, table, connection string }{
		{"shop/public.orders", "", "public.orders", "client_encoding=UTF8 dbname=shop"},
		{"//ann:p%40ss@db:5433/shop/t?sslmode=require", "p@ss", "t", "client_encoding=UTF8 dbname=shop host=db port=5433 sslmode=require user=ann"},
		{"//ann:a@b/c?d%@db/shop/t", "a@b/c?d%", "t", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"//ann:a/b@db/shop/t@1?options=-c%20a@b&sslrootcert=/x/y", "a/b", "t@1", "client_encoding=UTF8 dbname=shop host=db options='-c a@b' sslrootcert=/x/y user=ann"},
		{"//ann:12/a/b@db/shop", "12/a/b", "", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"//ann@corp:12/a?b@10.0.0.1/shop/t", "12/a?b", "t", "client_encoding=UTF8 dbname=shop host=10.0.0.1 user='ann@corp'"},
		{"//db:5433/lake/t@2024-01-01 10:00:00.5", "", "t@2024-01-01 10:00:00.5", "client_encoding=UTF8 dbname=lake host=db port=5433"},
		{"shop/t?password=a&b=c&&d&sslmode=require", "a&b=c&&d", "t", "client_encoding=UTF8 dbname=shop sslmode=require"},
		{"shop/t?new_setting=1&password=a&b&connect_timeout=2", "a&b", "t", "client_encoding=UTF8 connect_timeout=2 dbname=shop new_setting=1"},
		{"//db:5433/shop/a%40b/c", "", "a@b/c", "client_encoding=UTF8 dbname=shop host=db port=5433"},
		{"//ann@corp:secret@[::1]:1/shop/t", "secret", "t", "client_encoding=UTF8 dbname=shop host='::1' port=1 user='ann@corp'"},
		{"//a:1,b:2/it's/t?Password=secret", "secret", "t", `client_encoding=UTF8 dbname='it\'s' host=a,b port=1,2`},
		{"//ann:12/ab@db:5433/shop/t", "12/ab", "t", "client_encoding=UTF8 dbname=shop host=db port=5433 user=ann"},
		{"//ann:12/ab@db/shop", "12/ab", "", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"//ann:12/a/b@db/shop/t", "12/a/b", "t", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"//db:1/shop?sslkey=/a@b/c/d", "", "", "client_encoding=UTF8 dbname=shop host=db port=1 sslkey='/a@b/c/d'"},
		{"ann:secret@db/shop/t", "secret", "t", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"/ann:secret@db/shop/t", "secret", "t", "client_encoding=UTF8 dbname=shop host=db user=ann"},
		{"shop/a:b@c", "", "a:b@c", "client_encoding=UTF8 dbname=shop"},
		{"///shop/t?host=/run/pg", "", "t", "client_encoding=UTF8 dbname=shop host=/run/pg"},
	} {
		location, secrets := TakeSecrets(c.location)
		if secrets == nil {
			secrets = &Secrets{}
		}
		at, err := parseAddress(location)
		got := fmt.Sprintln(secrets.Settings["password"], at.table, Postgres.connection(at), err)
		if want := fmt.Sprintln(c.password, c.table, c.connection, nil); got != want {
			t.Errorf("%s\n got %swant %s", c.location, got, want)
		}
	}
	if at, err := parseAddress("host=db password='se cret' dbname=shop/t"); err == nil {
		t.Errorf("a list of settings is taken for the database %s", at.database)
	}
	for _, password := range []string{"se/cret", "12/a/b", "12/a"} {
		if location, _ := TakeSecrets("//ann:" + password + "@db"); location != "//ann@db" {
			t.Errorf("an operand with no database keeps its password: %s", location)
		}
	}
}
