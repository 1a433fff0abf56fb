// Go's type checker as an oracle. oracles.py describes the input and the output.
// Only the repository's own packages are loaded, so nothing is downloaded.
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type loader struct {
	module   string
	sources  map[string][]*ast.File // by import path
	packages map[string]*types.Package
	info     *types.Info
}

var positions = token.NewFileSet()

func (l *loader) Import(name string) (*types.Package, error) {
	if _, started := l.packages[name]; !started && l.sources[name] != nil {
		l.packages[name] = nil
		config := types.Config{Importer: l, Error: func(error) {}, FakeImportC: true}
		l.packages[name], _ = config.Check(name, positions, l.sources[name], l.info)
	}
	if l.packages[name] == nil {
		return nil, errors.New("not in this repository")
	}
	return l.packages[name], nil
}

func place(at token.Pos) (string, int) {
	position := positions.PositionFor(at, false)
	return position.Filename, position.Line
}

func main() {
	var edits struct {
		Files          []string
		Added, Touched map[string][]int
	}
	if err := errors.Join(os.Chdir(os.Args[1]), json.NewDecoder(os.Stdin).Decode(&edits)); err != nil {
		panic(err)
	}
	manifest, _ := os.ReadFile("go.mod")
	l := loader{
		module:   string(regexp.MustCompile(`module (\S+)`).FindSubmatch(manifest)[1]),
		sources:  map[string][]*ast.File{},
		packages: map[string]*types.Package{},
		info:     &types.Info{Uses: map[*ast.Ident]types.Object{}},
	}
	var functions []*ast.FuncDecl
	for _, name := range edits.Files {
		built, _ := build.Default.MatchFile(path.Dir(name), path.Base(name))
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil || !built {
			continue
		}
		key := path.Join(l.module, path.Dir(name))
		if strings.HasSuffix(file.Name.Name, "_test") {
			key += "_test"
		}
		l.sources[key] = append(l.sources[key], file)
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if ok && isEdited(function, edits.Added[name], edits.Touched[name]) {
				functions = append(functions, function)
			}
		}
	}
	for name := range l.sources {
		l.Import(name)
	}

	definitions, edited := [][]any{}, []map[string]any{}
	for use, object := range l.info.Uses {
		_, isFunction := object.(*types.Func)
		counts := object.Pkg() != nil && (isFunction || object.Parent() == object.Pkg().Scope())
		if file, line := place(use.Pos()); counts && slices.Contains(edits.Added[file], line) {
			file, line = place(object.Pos())
			definitions = append(definitions, []any{file, line, object.Name()})
		}
	}
	for _, function := range functions {
		callers := [][]any{}
		for use, object := range l.info.Uses {
			outside := use.Pos() < function.Pos() || use.Pos() > function.End()
			if object.Pos() == function.Name.Pos() && outside {
				file, line := place(use.Pos())
				callers = append(callers, []any{file, line})
			}
		}
		edited = append(edited, map[string]any{"name": function.Name.Name, "callers": callers})
	}
	json.NewEncoder(os.Stdout).Encode(map[string]any{"definitions": definitions, "functions": edited})
}

func isEdited(function *ast.FuncDecl, added, touched []int) bool {
	_, first := place(function.Pos())
	_, last := place(function.End())
	fresh, bordering := 0, false
	for line := first; line <= last; line++ {
		if slices.Contains(added, line) {
			fresh++
		}
		bordering = bordering || (line < last && slices.Contains(touched, line))
	}
	return (fresh > 0 || bordering) && fresh <= last-first
}
