package scenarios

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

// Load reads scenario files, and the .yaml and .yml files at any depth in
// folders, hidden ones aside. A file that is named twice is read once.
func Load(paths ...string) ([]Scenario, error) {
	var lib library
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if seen[absolute] {
				continue
			}
			seen[absolute] = true
			data, err := yamlfile.Read(file)
			if err != nil {
				return nil, err
			}
			if err := lib.add(file, data); err != nil {
				return nil, err
			}
		}
	}
	return lib.scenarios, nil
}

func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read scenarios: %w", err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	files, err := yamlFiles(os.DirFS(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no .yaml or .yml file", path)
	}
	for i, file := range files {
		files[i] = filepath.Join(path, filepath.FromSlash(file))
	}
	return files, nil
}

func yamlFiles(folder fs.FS) ([]string, error) {
	var files []string
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if ext := strings.ToLower(filepath.Ext(path)); !hidden && !entry.IsDir() && (ext == ".yaml" || ext == ".yml") {
			files = append(files, path)
		}
		return nil
	})
	return files, err
}
