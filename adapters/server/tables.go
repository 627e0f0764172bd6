package server

import (
	"context"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/fault"
)

// CutTable splits a location with no secrets into that of its database, and the table that it names, if any.
func CutTable(location string) (database, table string) {
	path, query, hasQuery := strings.Cut(location, "?")
	slashes := 1
	if strings.HasPrefix(path, "//") {
		slashes = 4
	}
	if parts := strings.SplitN(path, "/", slashes+1); len(parts) > slashes {
		path, table = strings.Join(parts[:slashes], "/"), unescape(parts[slashes])
	}
	if hasQuery {
		path += "?" + query
	}
	return path, table
}

// Tables lists the tables and views of the database at a location that has no secrets in it.
func (d *Databases) Tables(ctx context.Context, dialect *Dialect, location string, secrets *Secrets) ([]Relation, error) {
	at, err := parseAddress(location)
	if err != nil {
		return nil, fault.Wrap(err).Advise("write %s://USER@HOST/DATABASE", dialect.format)
	}
	database, err := d.attach(ctx, dialect, at, secrets)
	if err != nil {
		return nil, err
	}
	return database.Relations(ctx)
}

// Relations lists the tables and views, as they were when it was first asked.
func (d *Database) Relations(ctx context.Context) ([]Relation, error) {
	if d.byName != nil {
		return d.relations, nil
	}
	rows, err := d.ask(ctx, "relations", nil)
	if err != nil {
		return nil, err
	}
	d.byName = map[string]Relation{}
	for _, row := range rows {
		r := Relation{Schema: row.Text(0), Name: row.Text(1), ID: row.Int(2), Visible: row.Int(3) == 1, PartOf: row.Int(4), Bytes: row.Int(5)}
		d.relations, d.byName[r.qualified()], d.byName[r.String()] = append(d.relations, r), r, r
	}
	return slices.Clip(d.relations), nil
}

// find is FindRelation, with no search for a name that is spelled as a listing does.
func (d *Database) find(name string) (Relation, error) {
	if found, ok := d.byName[name]; ok {
		return found, nil
	}
	return FindRelation(d.relations, name)
}
