"""The list of collectors."""

from council.evidence.collectors import commits, decisions, dependencies, files, profile
from council.evidence.collectors.protocol import Collector

# The most useful come first, since a small window leaves out the last. A file or a commit that
# several collectors find is shown once, as the first of them gives it.
COLLECTORS: tuple[Collector, ...] = (
    files.focused_files,
    commits.closest_revert,
    decisions.earlier_decisions,
    commits.latest_branch_commits,
    commits.all_reverts,
    dependencies.dependency_changes,
    commits.origin_commits,
    files.related_file_list,
    commits.fix_record,
    files.closest_file,
    profile.project_profile,
    commits.precedents,
    files.related_files,
    profile.readme,
    files.matching_documents,
    files.more_related_files,
    commits.all_branch_commits,
)
