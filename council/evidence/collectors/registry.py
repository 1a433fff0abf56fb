"""The list of collectors."""

from council.evidence.collectors import (
    code_context,
    commits,
    decisions,
    dependencies,
    files,
    question_code,
)
from council.evidence.collectors.protocol import Collector

# The most useful come first, since a small window leaves out the last. A file or a commit that
# several collectors find is shown once, as the first of them gives it.
COLLECTORS: tuple[Collector, ...] = (
    question_code.focused_code,
    files.focused_files,
    commits.closest_revert,
    decisions.earlier_decisions,
    commits.latest_branch_commits,
    commits.all_reverts,
    dependencies.dependency_changes,
    question_code.question_code,
    code_context.definitions_and_callers,
    commits.origin_commits,
    files.related_file_list,
    files.closest_files,
    files.project_profile,
    commits.precedents,
    files.files_sharing_names,
    files.matching_documents,
    files.readme,
    commits.all_branch_commits,
)
