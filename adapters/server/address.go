package server

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/redact"
)

// Secrets are the settings of a connection that must not be shown. Sources hold a pointer, which no verb of fmt follows.
type Secrets struct{ Settings map[string]string }

var secretSettings = []string{"password", "passwd", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key"}

// settingStart matches the start of any setting that libpq, the MySQL extension or DuckLake knows. It tells a setting
// from the rest of a password that holds an unescaped & or ?.
const settingStart = `(?i:host|hostaddr|port|user|passw(?:or)?d|passfile|dbname|db|database|service|options|replication|socket|` +
	`compress(?:ion)?|ssl[a-z_-]+|(?:require|keepalives|gss|krb|oauth_|scram_)[a-z_]*|channel_binding|client_encoding|` +
	`[a-z_]+_(?:timeout|version|name|attrs|hosts|socket|schema))=`

// TakeSecrets splits the credentials from a location, "//USER:PASSWORD@HOST/DB/TABLE?SETTINGS" or "DB/TABLE?SETTINGS".
// There are no secrets if it holds none.
func TakeSecrets(location string) (string, *Secrets) {
	settings := map[string]string{}
	// A login shows that a URI is meant, even if its slashes are missing.
	if matches(`^/?[^/?:= ]+:.*@`, location) {
		location = "//" + strings.TrimPrefix(location, "/")
	}
	if rest, isURI := strings.CutPrefix(location, "//"); isURI {
		login, after := cutLogin(rest)
		if user, password, found := strings.Cut(login, ":"); found {
			settings["password"], location = unescape(password), "//"+strings.TrimPrefix(user+"@", "@")+after
		}
	}
	path, query, _ := strings.Cut(location, "?")
	var kept []string
	for query != "" {
		setting, rest, _ := strings.Cut(query, "&")
		name, _, _ := strings.Cut(setting, "=")
		if name = strings.ToLower(unescape(name)); slices.Contains(secretSettings, name) {
			setting, rest = cutAtSetting(query, "&")
			_, value, _ := strings.Cut(setting, "=")
			settings[strings.Replace(name, "passwd", "password", 1)] = unescape(value)
		} else {
			kept = append(kept, setting)
		}
		query = rest
	}
	return strings.TrimSuffix(path+"?"+strings.Join(kept, "&"), "?"), newSecrets(settings)
}

// cutAtSetting cuts at the first separator that a known setting follows.
func cutAtSetting(text, separator string) (before, after string) {
	at := regexp.MustCompile(regexp.QuoteMeta(separator) + settingStart).FindStringIndex(text)
	if at == nil {
		return text, ""
	}
	return text[:at[0]], text[at[0]+len(separator):]
}

// TakeSecretSettings splits the credentials from a PostgreSQL connection that is spelled "NAME=VALUE NAME='VALUE'".
func TakeSecretSettings(connection string) (string, *Secrets) {
	settings := map[string]string{}
	secret := regexp.MustCompile(`(?:^|\s)(` + strings.Join(secretSettings, "|") + `)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))`)
	for _, found := range secret.FindAllStringSubmatch(connection, -1) {
		settings[found[1]] = regexp.MustCompile(`\\(.)`).ReplaceAllString(found[2]+found[3], "$1")
	}
	return strings.TrimSpace(secret.ReplaceAllString(connection, "")), newSecrets(settings)
}

// newSecrets has the values of some settings hidden from every message. It returns nil for none.
func newSecrets(settings map[string]string) *Secrets {
	if len(settings) == 0 {
		return nil
	}
	redact.Remember(slices.Collect(maps.Values(settings))...)
	return &Secrets{settings}
}

// cutLogin cuts at the @ before the host. People leave @, / and ? unescaped in passwords, and a table's name or a
// setting can hold an @ too.
func cutLogin(uri string) (login, rest string) {
	hostAndPath := regexp.MustCompile(`^[^/@?=&]*/[^/?]`)
	authority, _, _ := strings.Cut(uri, "/")
	// A password can start like a port. Then an @ follows, with what looks like a host after it, and not like a version.
	path, _ := cutAtSetting(uri[len(authority):], "?")
	endsInPort := matches(`^([^:]*:\d{1,5},?)+$`, authority) && !matches(`@(?:[^/@?]*/|[\pL\[]|\d+\.\d)`, path)
	mayHavePassword := matches(`^[^/\[]*:`, uri) && !endsInPort
	end := strings.LastIndexByte(authority, '@')
	if mayHavePassword {
		if end < 0 {
			end = strings.LastIndexByte(uri, '@')
		}
		for at := range len(uri) {
			if uri[at] == '@' && hostAndPath.MatchString(uri[at+1:]) {
				end = at
			}
		}
	}
	if end < 0 {
		return "", uri
	}
	return uri[:end], uri[end+1:]
}

// unescape leaves text as it is if a % in it starts no escape.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// WithTable puts the name of a table into the location of a database, which has no secrets.
func WithTable(database, table string) string {
	path, query, _ := strings.Cut(database, "?")
	escaped := strings.NewReplacer("%", "%25", "?", "%3F", "@", "%40").Replace(table)
	return strings.TrimSuffix(strings.TrimSuffix(path, "/")+"/"+escaped+"?"+query, "?")
}

// address is a location with no secrets, taken apart.
type address struct {
	database, table string
	// settings have the user, the host and the port too. What is missing is left to the environment.
	settings map[string]string
}

func parseAddress(location string) (address, error) {
	at := address{settings: map[string]string{}}
	if matches(`^ *\w+ *=`, location) {
		// Taken for a database's name, they would be quoted in the server's refusal, password and all.
		return at, errors.New("the operand is a list of settings, and not a URI")
	}
	path, query, _ := strings.Cut(location, "?")
	if rest, isURI := strings.CutPrefix(path, "//"); isURI {
		var authority string
		authority, path, _ = strings.Cut(rest, "/")
		at.setAuthority(authority)
	}
	database, table, _ := strings.Cut(path, "/")
	if at.database, at.table = unescape(database), unescape(table); at.database == "" {
		return at, errors.New("the operand names no database")
	}
	for setting := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, found := strings.Cut(setting, "=")
		if !found || !regexp.MustCompile(`^[\w-]+$`).MatchString(name) {
			// It is not quoted, since it may be a part of a password.
			return at, errors.New("a setting after the ? is not NAME=VALUE")
		}
		at.settings[strings.ToLower(name)] = unescape(value)
	}
	maps.DeleteFunc(at.settings, func(_, value string) bool { return strings.Trim(value, ",") == "" })
	return at, nil
}

// setAuthority reads "USER@HOST:PORT". PostgreSQL takes several hosts, with commas between them.
func (a address) setAuthority(authority string) {
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		a.settings["user"], authority = unescape(authority[:at]), authority[at+1:]
	}
	var hosts, ports []string
	for one := range strings.SplitSeq(authority, ",") {
		host, port, err := net.SplitHostPort(one)
		if err != nil {
			host = strings.Trim(one, "[]")
		}
		hosts, ports = append(hosts, unescape(host)), append(ports, port)
	}
	a.settings["host"], a.settings["port"] = strings.Join(hosts, ","), strings.Join(ports, ",")
}

// spellSettings writes NAME=VALUE with spaces between, which both client libraries read, each with its own quote.
func spellSettings(settings map[string]string, quote string) string {
	var spelled []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := settings[name]
		if !regexp.MustCompile(`^[\w.,/-]+$`).MatchString(value) {
			value = quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(value) + quote
		}
		spelled = append(spelled, name+"="+value)
	}
	return strings.Join(spelled, " ")
}
