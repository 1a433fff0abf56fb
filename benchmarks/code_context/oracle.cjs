// The TypeScript compiler as an oracle. oracles.py describes the input and the output.
const path = require("path");
const ts = require("typescript");

const { files, added, touched } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const program = ts.createProgram(files, {
  allowJs: true,
  jsx: ts.JsxEmit.Preserve,
  types: [],
  lib: ["lib.es2020.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
});
const checker = program.getTypeChecker();
const known = new Set(files);

const fileOf = (node) => path.relative(".", node.getSourceFile().fileName);
const lineAt = (node, at) => node.getSourceFile().getLineAndCharacterOfPosition(at).line + 1;
const lineOf = (node) => lineAt(node, node.getStart());

function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

function isFunction(node) {
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node)) return Boolean(node.body);
  return Boolean(node.initializer && ts.isFunctionLike(node.initializer));
}

function isTopLevelValue(node) {
  if (!ts.isVariableDeclaration(node) || !ts.isSourceFile(node.parent.parent.parent)) return false;
  return !/^require\(/.test(node.initializer?.getText() ?? "");
}

function isType(node) {
  const kinds = [ts.isClassLike, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration];
  return [...kinds, ts.isEnumDeclaration].some((isKind) => isKind(node));
}

function declarationOf(name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const [first] = symbol?.declarations ?? [];
  if (first && ts.isShorthandPropertyAssignment(first)) {
    symbol = checker.getShorthandAssignmentValueSymbol(first);
  }
  return symbol?.declarations?.find(
    (each) =>
      each.name &&
      known.has(fileOf(each)) &&
      (isFunction(each) || isType(each) || isTopLevelValue(each)),
  );
}

function isImportOrExport(name) {
  const listed = [ts.isImportDeclaration, ts.isExportDeclaration, ts.isExportAssignment];
  const inList = ts.findAncestor(name, (each) => listed.some((isKind) => isKind(each)));
  const statement = ts.findAncestor(name, (each) => ts.isStatement(each))?.getText() ?? "";
  const commonJs = /^(module\.)?exports\b[^(]*$|^(const|let|var) [^=]*= require\(/;
  return Boolean(inList) || commonJs.test(statement);
}

function isEdited(node, file) {
  const [first, last] = [lineOf(node), lineAt(node, node.end)];
  const fresh = added[file].filter((line) => first <= line && line <= last).length;
  const bordering = touched[file].some((line) => first <= line && line < last);
  return (fresh > 0 || bordering) && fresh <= last - first;
}

const definitions = [];
const edited = new Map();
for (const file of Object.keys(added)) {
  const source = program.getSourceFile(file);
  if (!source) continue;
  walk(source, (node) => {
    if (ts.isIdentifier(node) && added[file].includes(lineOf(node)) && !isImportOrExport(node)) {
      const found = declarationOf(node);
      if (found) definitions.push([fileOf(found), lineOf(found.name), found.name.getText()]);
    }
    if (node.name && isFunction(node) && isEdited(node, file)) {
      edited.set(node, { name: node.name.getText(), callers: [] });
    }
  });
}

const names = new Set([...edited.values()].map((each) => each.name));
for (const source of files.map((file) => program.getSourceFile(file)).filter(Boolean)) {
  walk(source, (node) => {
    if (!ts.isIdentifier(node) || !names.has(node.text) || isImportOrExport(node)) return;
    const found = declarationOf(node);
    if (edited.has(found) && !ts.findAncestor(node, (each) => each === found)) {
      edited.get(found).callers.push([fileOf(node), lineOf(node)]);
    }
  });
}
console.log(JSON.stringify({ definitions, functions: [...edited.values()] }));
