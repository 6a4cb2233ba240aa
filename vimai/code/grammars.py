"""For each filetype, its tree-sitter grammar and what that grammar calls things."""

from typing import NamedTuple


class Grammar(NamedTuple):
    module: str
    functions: tuple[str, ...]
    classes: tuple[str, ...] = ()
    lambdas: tuple[str, ...] = ()
    """Nameless functions. They count if they are bound to a name or take several lines."""
    blocks: tuple[str, ...] = ()
    """These count only outside every function and class."""
    wrappers: tuple[str, ...] = ()
    """Nodes that belong to the definition that they end with, such as `export const f =`."""
    attributes: tuple[str, ...] = ()
    """Nodes that belong to the definition after them."""
    entry: str = "language"


_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    functions=("function_declaration", "generator_function_declaration", "method_definition"),
    classes=("class", "class_declaration", "abstract_class_declaration", "interface_declaration"),
    lambdas=("arrow_function", "function_expression", "generator_function"),
    wrappers=(
        "assignment_expression",
        "export_statement",
        "expression_statement",
        "field_definition",
        "lexical_declaration",
        "pair",
        "public_field_definition",
        "variable_declaration",
        "variable_declarator",
    ),
    attributes=("decorator",),
)
_TYPESCRIPT = _JAVASCRIPT._replace(module="tree_sitter_typescript", entry="language_typescript")
_C = Grammar(
    "tree_sitter_c",
    functions=("function_definition", "preproc_function_def"),
    classes=("class_specifier", "struct_specifier", "union_specifier", "enum_specifier"),
    lambdas=("lambda_expression",),
    wrappers=("template_declaration", "friend_declaration", "linkage_specification"),
)
_SHELL = Grammar("tree_sitter_bash", functions=("function_definition",))

GRAMMARS = {
    "bash": _SHELL,
    "c": _C,
    "cpp": _C._replace(module="tree_sitter_cpp"),
    "go": Grammar(
        "tree_sitter_go",
        functions=("function_declaration", "method_declaration"),
        classes=("type_declaration",),
        lambdas=("func_literal",),
    ),
    "java": Grammar(
        "tree_sitter_java",
        functions=(
            "method_declaration",
            "constructor_declaration",
            "compact_constructor_declaration",
        ),
        classes=(
            "annotation_type_declaration",
            "class_declaration",
            "enum_declaration",
            "interface_declaration",
            "record_declaration",
        ),
        lambdas=("lambda_expression",),
    ),
    "javascript": _JAVASCRIPT,
    "javascriptreact": _JAVASCRIPT,
    "lua": Grammar(
        "tree_sitter_lua",
        functions=("function_declaration",),
        lambdas=("function_definition",),
        wrappers=("assignment_statement", "expression_list", "field", "variable_declaration"),
    ),
    "python": Grammar(
        "tree_sitter_python",
        functions=("function_definition",),
        classes=("class_definition",),
        blocks=("lambda",),
        wrappers=("decorated_definition",),
    ),
    "ruby": Grammar(
        "tree_sitter_ruby",
        functions=("method", "singleton_method"),
        classes=("class", "module", "singleton_class"),
        blocks=("block", "do_block"),
    ),
    "rust": Grammar(
        "tree_sitter_rust",
        functions=("function_item", "macro_definition"),
        classes=("enum_item", "impl_item", "struct_item", "trait_item", "union_item"),
        lambdas=("closure_expression",),
        attributes=("attribute_item",),
    ),
    "sh": _SHELL,
    "typescript": _TYPESCRIPT,
    "typescriptreact": _TYPESCRIPT._replace(entry="language_tsx"),
    "zsh": _SHELL,
}
