package history

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

//go:embed sql
var sqlFiles embed.FS

// migrations has, at index i, what takes version i to the next.
var migrations = func() (all []string) {
	names, _ := fs.Glob(sqlFiles, "sql/migrations/*.sql")
	for _, name := range names {
		text, _ := sqlFiles.ReadFile(name)
		all = append(all, string(text))
	}
	return all
}()

var queries = sync.OnceValue(func() map[string]string {
	text, _ := sqlFiles.ReadFile("sql/queries.sql")
	all := map[string]string{}
	for part := range strings.SplitSeq(string(text), "-- name: ") {
		name, query, _ := strings.Cut(part, "\n")
		all[name] = strings.TrimSpace(query)
	}
	return all
})

// each runs a named query, and calls row each time that it has filled into.
func each(ctx context.Context, db *sql.DB, query string, args, into []any, row func()) error {
	rows, err := db.QueryContext(ctx, queries()[query], args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}

// ErrNewer is for a database that a later Lookglass has made.
var ErrNewer = errors.New("update Lookglass")

var errOlder = errors.New("the database must be migrated")

func (s Store) path() string { return filepath.Join(s.Dir, "history.db") }

// with calls use on the database, which is up to date. use may be called again after it has failed.
func (s Store) with(ctx context.Context, use func(*sql.DB) error) error {
	synced := func(db *sql.DB) error {
		if err := s.sync(ctx, db); err != nil {
			return err
		}
		return use(db)
	}
	if _, err := os.Stat(s.Dir); absent(err) {
		return open(ctx, ":memory:", true, synced)
	}
	// Any number of processes share it. One that migrates it, or sets it aside, has it alone.
	err := s.locked(ctx, "history.lock", false, func() error { return open(ctx, s.path(), false, synced) })
	if errors.Is(err, errOlder) || damaged(err) {
		err = s.locked(ctx, "history.lock", true, func() error {
			err := open(ctx, s.path(), true, synced)
			if !damaged(err) { // another process may have mended it meanwhile
				return err
			} else if err := s.setAside(err); err != nil {
				return err
			}
			return open(ctx, s.path(), true, synced)
		})
	}
	if err == nil || errors.Is(err, ErrNewer) || ctx.Err() != nil {
		return err
	}
	// On a full disk, prune must still work.
	s.Warn(fmt.Sprintf("%s cannot be used, so the run folders are read instead: %v", s.path(), err))
	return open(ctx, ":memory:", true, synced)
}

// damaged takes in a plain SQL error, since the queries are fixed and fail only on tables that are not ours.
func damaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.ERROR)
}

func (s Store) setAside(why error) error {
	aside := s.path() + time.Now().Format(".damaged-20060102-150405")
	for _, ending := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.path()+ending, aside+ending); err != nil && !absent(err) {
			return err
		}
	}
	s.Warn(fmt.Sprintf("the history's database is damaged (%v); it is now %s, and a new one is made from the run folders", why, aside))
	return nil
}

func (s Store) locked(ctx context.Context, name string, alone bool, work func() error) error {
	lock := flock.New(filepath.Join(s.Dir, name))
	take := map[bool]func(context.Context, time.Duration) (bool, error){true: lock.TryLockContext, false: lock.TryRLockContext}[alone]
	if _, err := take(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

func open(ctx context.Context, path string, mayMigrate bool, use func(*sql.DB) error) (err error) {
	db, err := driver.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	db.SetMaxOpenConns(1)
	var version int
	switch err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); {
	case err != nil:
		return err
	case version > len(migrations):
		return fmt.Errorf("%s is version %d of the history's format, and this Lookglass reads up to version %d; %w", path, version, len(migrations), ErrNewer)
	case version < len(migrations) && !mayMigrate:
		return errOlder
	}
	// What a power cut may take from the index is made again from the folders.
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"); err != nil {
		return err
	}
	for version = max(version, 0); version < len(migrations); version++ {
		if err := transact(ctx, db, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d", migrations[version], version+1))
			return err
		}); err != nil {
			return err
		}
	}
	return use(db)
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable})
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so itself
		return err
	}
	return tx.Commit()
}
