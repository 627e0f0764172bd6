package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// profile is the part of an AWS profile that DuckDB's credential chain overlooks.
type profile struct {
	name, region, endpoint, addressing string
	assumesRole                        bool
}

func readProfile() (profile, error) {
	name := cmp.Or(os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default")
	config, err := readAWSFile("AWS_CONFIG_FILE", "config")
	if err != nil {
		return profile{}, err
	}
	settings, found := config["profile "+name]
	if !found && name == "default" {
		settings, found = config[name], true
	}
	if !found {
		credentials, err := readAWSFile("AWS_SHARED_CREDENTIALS_FILE", "credentials")
		if err != nil {
			return profile{}, err
		}
		if settings, found = credentials[name]; !found {
			return profile{}, fmt.Errorf("there is no AWS profile %q; check AWS_PROFILE", name)
		}
	}
	return profile{
		name:        name,
		region:      settings["region"],
		endpoint:    cmp.Or(config["services "+settings["services"]]["s3.endpoint_url"], settings["endpoint_url"]),
		addressing:  settings["s3.addressing_style"],
		assumesRole: settings["role_arn"] != "" && settings["web_identity_token_file"] == "",
	}, nil
}

func readAWSFile(variable, name string) (map[string]map[string]string, error) {
	path := os.Getenv(variable)
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, nil // With no home folder there are no profiles.
		}
		path = filepath.Join(home, ".aws", name)
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the AWS profiles: %w", err)
	}
	return parseSections(string(text)), nil
}

// parseSections reads AWS's kind of INI file. A setting that is indented below "s3 =" is named "s3.NAME".
func parseSections(text string) map[string]map[string]string {
	sections := map[string]map[string]string{}
	settings, parent := map[string]string{}, ""
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(content, "["); ok {
			header, _, _ = strings.Cut(header, "]")
			header = strings.Join(strings.Fields(header), " ")
			if sections[header] == nil {
				sections[header] = map[string]string{}
			}
			settings, parent = sections[header], ""
			continue
		}
		name, value, ok := strings.Cut(content, "=")
		if !ok || content[0] == '#' || content[0] == ';' {
			continue
		}
		value, _, _ = strings.Cut(value, " #")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch indented := line[0] == ' ' || line[0] == '\t'; {
		case indented && parent != "":
			settings[parent+"."+name] = value
		case value == "":
			parent = name
		default:
			settings[name], parent = value, ""
		}
	}
	return sections
}
