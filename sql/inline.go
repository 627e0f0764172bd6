package sql

import (
	"regexp"
	"strings"
	"sync"
	"text/template"
)

// sparkToken matches what must be passed over whole, and the punctuation that gives SQL its structure.
var sparkToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
		"`[^`]*`" + `|\w+\(?|.`)
})

// SparkStatements splits a script at its semicolons, because Spark takes one statement at a time.
func SparkStatements(script string) []string {
	var statements []string
	var statement strings.Builder
	for _, token := range sparkToken().FindAllString(script+"\n;", -1) {
		switch {
		case token == ";":
			if text := strings.TrimSpace(statement.String()); text != "" {
				statements = append(statements, text)
			}
			statement.Reset()
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*") && !strings.HasPrefix(token, "/*+"):
			statement.WriteString(" ") // SET would take a comment for part of its value.
		default:
			statement.WriteString(token)
		}
	}
	return statements
}

// inliner writes out the calls of macros in place, for Spark, whose SQL functions cannot be called within a lambda.
// The template "inline NAME(A, B)" is the body of the macro NAME, and sees its arguments as .A and .B.
type inliner struct {
	set *template.Template
	// macros maps "NAME(" to the name of its template.
	macros map[string]string
}

func inlineCalls(set *template.Template, text string) (string, error) {
	in := inliner{set, map[string]string{}}
	for _, t := range set.Templates() {
		if signature, ok := strings.CutPrefix(t.Name(), "inline "); ok {
			in.macros[signature[:strings.IndexByte(signature, '(')+1]] = t.Name()
		}
	}
	return in.expand(sparkToken().FindAllString(text, -1))
}

func (in inliner) expand(tokens []string) (string, error) {
	var out strings.Builder
	for i := 0; i < len(tokens); i++ {
		name := in.macros[tokens[i]]
		if name == "" {
			out.WriteString(tokens[i])
			continue
		}
		parameters := strings.Split(name[strings.IndexByte(name, '(')+1:len(name)-1], ", ")
		arguments, length := splitCall(tokens[i+1:])
		if len(arguments) != len(parameters) { // It is the user's own call, in a filter.
			out.WriteString(tokens[i])
			continue
		}
		call, err := in.call(name, parameters, arguments)
		if err != nil {
			return "", err
		}
		out.WriteString(call)
		i += length
	}
	return out.String(), nil
}

func (in inliner) call(name string, parameters, arguments []string) (string, error) {
	// The body is put on one line before the arguments go in, so that they keep their own layout and text.
	placeholders := map[string]string{}
	var replacements []string
	for i, parameter := range parameters {
		placeholders[parameter] = "\x00" + parameter + "\x00"
		replacements = append(replacements, placeholders[parameter], strings.TrimSpace(arguments[i]))
	}
	body, err := render(in.set, name, placeholders)
	if err != nil {
		return "", err
	}
	body = strings.NewReplacer(replacements...).Replace(strings.Join(strings.Fields(body), " "))
	return in.expand(sparkToken().FindAllString(body, -1))
}

// splitCall takes the tokens after a call's opening parenthesis. It returns the arguments, and how many tokens
// there are up to and with the closing one.
func splitCall(tokens []string) (arguments []string, length int) {
	depth, start := 0, 0
	for i, token := range tokens {
		switch {
		case depth == 0 && (token == "," || token == ")"):
			arguments, start = append(arguments, strings.Join(tokens[start:i], "")), i+1
			if token == ")" {
				return arguments, i + 1
			}
		case token == ")":
			depth--
		case strings.HasSuffix(token, "(") && !strings.HasPrefix(token, "--"):
			depth++
		}
	}
	return nil, 0
}
