package scenarios

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"slices"
	"sync"
)

//go:embed catalog
var catalogFiles embed.FS

// Catalog returns the built-in scenarios. The list is the caller's own, but
// the scenarios' steps and tags are shared and must not be altered.
func Catalog() []Scenario { return slices.Clone(catalog()) }

// CatalogVersion is a short digest of the catalog. It changes when a scenario
// does, and not with comments or layout.
func CatalogVersion() string {
	digest := sha256.New()
	for _, s := range catalog() {
		digest.Write(Marshal(s))
	}
	return hex.EncodeToString(digest.Sum(nil)[:4])
}

var catalog = sync.OnceValue(func() []Scenario {
	all, err := readCatalog()
	if err != nil {
		panic(err) // The files are compiled in, and a test reads them.
	}
	return all
})

func readCatalog() ([]Scenario, error) {
	files, err := yamlFiles(catalogFiles)
	if err != nil {
		return nil, err
	}
	var lib library
	for _, file := range files {
		data, err := catalogFiles.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := lib.add(file, data); err != nil {
			return nil, err
		}
	}
	for i := range lib.scenarios {
		lib.scenarios[i].File = ""
	}
	return lib.scenarios, nil
}
