package main

import (
	"embed"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"
)

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Help is shown by kong below the command's summary.
func (*completionCommand) Help() string {
	return `Add the line for your shell to its start-up file:

  source <(lakediff completion bash)
  source <(lakediff completion zsh)
  lakediff completion fish | source`
}

// completedCommand is what a script knows of a command. The scripts are made from the grammar, so they cannot drift.
type completedCommand struct {
	Name, Help string
	Default    bool
	// Words are the subcommands, or the values that an argument can have.
	Words []string
	Flags []completedFlag
}

type completedFlag struct {
	Name, Short, Help string
	TakesValue, Path  bool
	Values            []string
}

func (c *completionCommand) Run(console *console, parsed *kong.Context) error {
	script, err := template.New(c.Shell+".tmpl").Funcs(template.FuncMap{
		"join":     strings.Join,
		"zshHelp":  strings.NewReplacer(`'`, `'\''`, `[`, `\[`, `]`, `\]`, `:`, `\:`).Replace,
		"fishHelp": strings.NewReplacer(`'`, `\'`, `\`, `\\`).Replace,
	}).ParseFS(completionScripts, "completion/"+c.Shell+".tmpl")
	if err != nil {
		return err
	}
	var commands []completedCommand
	for _, node := range parsed.Model.Children {
		commands = append(commands, completed(node))
	}
	return script.Execute(console.stdout, commands)
}

func completed(node *kong.Node) completedCommand {
	command := completedCommand{Name: node.Name, Help: firstSentence(node.Help), Default: node == node.Parent.DefaultCmd}
	for _, argument := range node.Positional {
		command.Words = append(command.Words, choices(argument)...)
	}
	flags := node.AllFlags(true)
	for _, child := range node.Children {
		command.Words, flags = append(command.Words, child.Name), append(flags, child.Flags)
	}
	seen := map[string]bool{}
	for _, group := range flags {
		for _, flag := range group {
			if !seen[flag.Name] {
				command.Flags = append(command.Flags, completedFlag{
					Name:       flag.Name,
					Short:      strings.Trim(string(flag.Short), "\x00"),
					Help:       firstSentence(flag.Help),
					TakesValue: !flag.IsBool(),
					Path:       strings.Contains(flag.PlaceHolder, "FILE") || strings.Contains(flag.PlaceHolder, "DIR"),
					Values:     choices(flag.Value),
				})
			}
			seen[flag.Name] = true
		}
	}
	return command
}

func choices(value *kong.Value) []string {
	return strings.FieldsFunc(value.Enum, func(r rune) bool { return r == ',' })
}

func firstSentence(help string) string {
	sentence, _, _ := strings.Cut(help, ". ")
	return strings.TrimSuffix(sentence, ".")
}
