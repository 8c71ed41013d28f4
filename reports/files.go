package reports

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// claim makes dir and lists our files in it. It fails if someone else's has one of our names.
func claim(dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output folder: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the output folder: %w", err)
	}
	var ours []string
	for _, entry := range entries {
		signature := signatureOf(entry.Name())
		if signature == nil {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if !entry.Type().IsRegular() || !startsWith(path, signature) {
			return nil, fmt.Errorf("%s was not written by hookvet, which will not replace it; move it, or choose another folder with --out", path)
		}
		ours = append(ours, entry.Name())
	}
	return ours, nil
}

// signatureOf ignores case, as the file systems of macOS and Windows do.
func signatureOf(name string) *regexp.Regexp {
	name = strings.ToLower(name)
	if historyFile.MatchString(name) {
		return historySignature
	}
	for _, f := range formats {
		if f.file == name {
			return f.signature
		}
	}
	return nil
}

func startsWith(path string, signature *regexp.Regexp) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 256))
	return err == nil && signature.Match(start)
}

func remove(dir string, names []string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("cannot clear an earlier run's file: %w", err)
		}
	}
	return nil
}

// replace writes a whole file or none.
func replace(path string, write func(io.Writer) error) error {
	name, err := draft(path, write)
	if err != nil {
		return err
	}
	return os.Rename(name, path)
}

// draft writes what is meant for path under a new name beside it.
func draft(path string, write func(io.Writer) error) (string, error) {
	name := filepath.Join(filepath.Dir(path), ".hookvet-"+rand.Text())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, err)
	}
	out := bufio.NewWriter(file)
	if err := cmp.Or(write(out), out.Flush(), file.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("cannot write %s: %w", path, err), os.Remove(name))
	}
	return name, nil
}
