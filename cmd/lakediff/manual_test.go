package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"

	"github.com/lakediff/lakediff/internal/testenv"
)

// manual returns the text of the README and of each page, by its path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	// A command goes on past each line that ends in a backslash.
	shellCommand = regexp.MustCompile(`^(?:.*\\\n)*.*`)
)

// TestManualExamples runs each console block in a copy of testdata/example, which also has a link to testdata.
// A command's output must be what the page shows.
func TestManualExamples(t *testing.T) {
	commands := 0
	for path, page := range manual(t) {
		folder, testdata := t.TempDir(), filepath.Join(testenv.Root(), "testdata")
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(testdata, "example"))); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(testdata, filepath.Join(folder, "testdata")); err != nil {
			t.Fatal(err)
		}
		for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
			for _, example := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				line := shellCommand.FindString(example)
				want := example[len(line):]
				command := exec.CommandContext(t.Context(), "sh", "-c", strings.TrimPrefix(line, "./"))
				command.Dir, command.Env = folder, append(os.Environ(), "LAKEDIFF_OFFLINE=1", "LAKEDIFF_EXTENSION_DIR=", "HOME="+folder)
				got, err := command.CombinedOutput()
				if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(string(got))); diff != "" || codeOf(err) < 0 {
					t.Errorf("%s: %s: %v (-page +got):\n%s", filepath.Base(path), line, err, diff)
				}
				commands++
			}
		}
	}
	if commands == 0 {
		t.Error("the manual has no examples")
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`[^\w -]`)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			isHeading := func(line string) bool {
				title := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				return strings.HasPrefix(line, "#") && strings.ReplaceAll(title, " ", "-") == match[2]
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.ContainsFunc(strings.Split(pages[target], "\n"), isHeading) {
				t.Errorf("%s has the dead link %s", filepath.Base(path), match[0])
			}
		}
	}
}

// TestFlagsMatchTheirRecord fails on any change to the flags. One that has been released must stay.
func TestFlagsMatchTheirRecord(t *testing.T) {
	parser, err := kong.New(&cli{}, kong.Name("lakediff"), kong.Vars{"version": ""}, groups)
	if err != nil {
		t.Fatal(err)
	}
	var allPages strings.Builder
	for _, page := range manual(t) {
		allPages.WriteString(page)
	}
	var lines []string
	var visit func(*kong.Node)
	visit = func(command *kong.Node) {
		for _, flag := range command.Flags {
			line := command.FullPath() + " --" + flag.Name
			if flag.Short != 0 {
				line += " -" + string(flag.Short)
			}
			lines = append(lines, line)
			if !flag.Hidden && !strings.Contains(allPages.String(), "--"+flag.Name) {
				t.Errorf("the manual does not mention %s", line)
			}
		}
		for _, child := range command.Children {
			visit(child)
		}
	}
	visit(parser.Model.Node)
	testenv.CheckRecord(t, "flags.txt", lines)
}
