package sql

import (
	"strings"

	"github.com/lakediff/lakediff/internal/sqltext"
)

// sparkTokens splits Spark SQL into words, strings, comments and single characters.
func sparkTokens(text string) (tokens []string) {
	for text != "" {
		length, _ := sqltext.Spark.Next(text)
		if length == sqltext.Unclosed {
			length = len(text)
		}
		tokens, text = append(tokens, text[:length]), text[length:]
	}
	return tokens
}

// SparkStatements splits a script at its semicolons, because Spark takes one statement at a time.
func SparkStatements(script string) []string {
	var statements []string
	var statement strings.Builder
	for _, token := range append(sparkTokens(script), ";") {
		switch {
		case token == ";":
			if text := strings.TrimSpace(statement.String()); text != "" {
				statements = append(statements, text)
			}
			statement.Reset()
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*") && strings.HasSuffix(token, "*/") && !strings.HasPrefix(token, "/*+"):
			statement.WriteString(" ") // SET would take a comment for part of its value.
		default:
			statement.WriteString(token)
		}
	}
	return statements
}
