package duckdb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/sqltext"
	"github.com/lakediff/lakediff/sql"
)

// Session opens another session in the same database, which shares its memory, threads and attachments, and none of its
// temporary relations. It has the settings that this one had when its first session was opened, and must be closed first.
func (c *Conn) Session(ctx context.Context) (*Conn, error) {
	c.opening.Lock()
	if c.inherited == nil {
		inherited, err := c.bequeath(ctx)
		if err != nil {
			c.opening.Unlock()
			return nil, err
		}
		c.inherited = &inherited
	}
	c.opening.Unlock()
	return c.connectWith(ctx, *c.inherited)
}

// Beside opens another session in the same database for lakediff's own statements, with this one's settings and none of
// the user's temporary objects. It must be closed first.
func (c *Conn) Beside(ctx context.Context) (*Conn, error) {
	settings, err := c.ownSettings(ctx)
	if err != nil {
		return nil, err
	}
	return c.connectWith(ctx, settings)
}

func (c *Conn) connectWith(ctx context.Context, statements string) (*Conn, error) {
	session, err := c.connect(ctx)
	if err != nil || statements == "" {
		return session, err
	}
	if err := session.Exec(ctx, statements); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func (c *Conn) connect(ctx context.Context) (_ *Conn, err error) {
	session := &Conn{db: c.db, spillDir: c.spillDir, host: c.host}
	c.mu.Lock()
	session.turns, session.optimizersOff = c.turns, c.optimizersOff
	c.mu.Unlock()
	if session.conn, err = c.db.Conn(ctx); err != nil {
		return nil, explain(ctx, err)
	}
	session.lifetime, session.stop = context.WithCancel(c.lifetime)
	return session, nil
}

// bequeath writes the statements that make a new session like this one.
func (c *Conn) bequeath(ctx context.Context) (statements string, err error) {
	if c.ownObjects.hasTables {
		return "", fault.Errorf("%s makes a temporary table, which the sessions that compare many tables cannot see", option.Init).
			Advise("leave out TEMPORARY: the database is in memory anyway")
	}
	if err := c.startTakingTurns(ctx); err != nil {
		return "", err
	}
	settings, err := c.ownSettings(ctx)
	return settings + c.ownObjects.statements, err
}

// ownSettings writes the statements that give a new session the settings of this one.
func (c *Conn) ownSettings(ctx context.Context) (string, error) {
	fresh, err := c.connect(ctx)
	if err != nil {
		return "", err
	}
	defaults, err := fresh.Probe(ctx, "session_settings", nil)
	if err = errors.Join(err, fresh.Close()); err != nil {
		return "", err
	}
	own, err := c.Probe(ctx, "session_settings", nil)
	if err != nil {
		return "", err
	}
	own = slices.DeleteFunc(own, func(setting engine.Row) bool {
		return slices.ContainsFunc(defaults, func(other engine.Row) bool { return slices.Equal(setting, other) })
	})
	return sql.Probe.Render("session_inherit", own)
}

// ownObjects is what the user's set-up has made that only its own session can see.
type ownObjects struct {
	// statements make the variables, and the temporary views, macros and types.
	statements string
	hasTables  bool
}

func ownObjectsOf(setUp string) (own ownObjects) {
	for start, at := 0, 0; at < len(setUp); {
		length, _ := sqltext.DuckDB.Next(setUp[at:])
		if length == sqltext.Unclosed {
			break
		}
		if at += length; setUp[at-length] == ';' || at == len(setUp) {
			own.add(setUp[start:at])
			start = at
		}
	}
	return own
}

func (o *ownObjects) add(statement string) {
	words, _ := sqltext.DuckDB.Tokens(strings.ToLower(statement))
	start := strings.NewReplacer("or replace ", "", "local ", "", "temporary ", "temp ").Replace(strings.Join(words, " "))
	switch begins := func(prefix string) bool { return strings.HasPrefix(start, prefix) }; {
	case begins("create temp table "):
		o.hasTables = true
	case begins("set variable ") || begins("create temp ") && !begins("create temp secret "):
		o.statements += "\n" + statement + "\n;"
	}
}
