package delta

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
)

// listing sorts the files of a log by what they are. It stands in for _last_checkpoint, which can be stale.
type listing struct {
	commits   map[int64]storage.Entry
	checksums map[int64]storage.Entry
	// compactions are keyed by the first version that they cover.
	compactions map[int64][]compaction
	// checkpoints holds only those with all their parts, oldest first.
	checkpoints []checkpoint
	// latest is -1 for a log with no version.
	latest int64
	// pastLatest is a checksum or a part of a checkpoint for a later version, which is written only after its commit.
	pastLatest string
}

type compaction struct {
	path string
	last int64
}

type checkpoint struct {
	version int64
	parts   []string
}

const versionDigits = 20

var (
	wholeCheckpoint = regexp.MustCompile(`^checkpoint\.(parquet|[^.]+\.(json|parquet))$`)
	checkpointPart  = regexp.MustCompile(`^checkpoint\.\d{10}\.(\d{10})\.parquet$`)
)

// newListing takes entries that are sorted by name.
func newListing(entries []storage.Entry) *listing {
	log := &listing{
		commits: map[int64]storage.Entry{}, checksums: map[int64]storage.Entry{},
		compactions: map[int64][]compaction{}, latest: -1,
	}
	type partSet struct{ version, total int64 }
	parts := map[partSet][]string{}
	newestWitness, witnessed := "", int64(-1)
	for _, entry := range entries {
		version, rest, ok := cutVersion(path.Base(entry.Path))
		if !ok {
			continue
		}
		if rest == "json" {
			log.commits[version] = entry
			log.latest = max(log.latest, version)
			continue
		}
		if entry.Size == 0 { // The other files are optional, and a failed writer can leave one empty.
			continue
		}
		if rest == "crc" {
			log.checksums[version] = entry
			newestWitness, witnessed = entry.Path, version
		} else if last, kind, ok := cutVersion(rest); ok && kind == "compacted.json" && last >= version {
			log.compactions[version] = append(log.compactions[version], compaction{entry.Path, last})
			log.latest = max(log.latest, last)
		} else if wholeCheckpoint.MatchString(rest) {
			log.addCheckpoint(version, entry.Path)
		} else if match := checkpointPart.FindStringSubmatch(rest); match != nil {
			total, _ := strconv.ParseInt(match[1], 10, 64) // Ten digits always fit.
			set := partSet{version, total}
			newestWitness, witnessed = entry.Path, version
			if parts[set] = append(parts[set], entry.Path); int64(len(parts[set])) == total {
				log.addCheckpoint(version, parts[set]...)
			}
		}
	}
	if witnessed > log.latest {
		log.pastLatest = newestWitness
	}
	return log
}

func (l *listing) addCheckpoint(version int64, parts ...string) {
	l.checkpoints = append(l.checkpoints, checkpoint{version, parts})
	l.latest = max(l.latest, version)
}

// cutVersion splits a name such as 00000000000000000007.json at its first dot.
func cutVersion(name string) (version int64, rest string, ok bool) {
	digits, rest, _ := strings.Cut(name, ".")
	number, err := strconv.ParseUint(digits, 10, 63)
	return int64(number), rest, err == nil && len(digits) == versionDigits
}

// earliest is the first version that cleaning the log has left readable.
func (l *listing) earliest() int64 {
	if _, ok := l.commits[0]; ok || len(l.checkpoints) == 0 {
		return 0
	}
	first := l.checkpoints[0].version
	for _, c := range l.compactions[0] {
		first = min(first, c.last)
	}
	return first
}

// route lists the files that lead from one version to a later one.
// A compaction stands in only for commits that are gone, since not every writer reconciles one as it should.
func (l *listing) route(from, to int64) ([]string, error) {
	var paths []string
	for next := from + 1; next <= to; {
		commit, found := l.commits[next]
		step := compaction{commit.Path, next}
		for _, c := range l.compactions[next] {
			if c.last >= step.last && c.last <= to && !l.hasCommits(next, c.last) {
				step, found = c, true
			}
		}
		if !found {
			return nil, fmt.Errorf("the log has a gap: commit %d (%s/%0*d.json) is missing, and no checkpoint covers it",
				next, logFolder, versionDigits, next)
		}
		paths = append(paths, step.path)
		if step.last == to {
			break
		}
		next = step.last + 1
	}
	return paths, nil
}

func (l *listing) hasCommits(first, last int64) bool {
	for version := first; version <= last; version++ {
		if _, ok := l.commits[version]; !ok {
			return false
		}
	}
	return true
}
