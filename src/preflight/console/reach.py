"""The routes that are open to members with less than a whole role. A new route is closed to them until it is listed."""

WITHOUT_FACTOR = frozenset({"second_factor", "turn_on_second_factor", "sign_out"})
# Each finds its items, fixes and answers through the actor. Sites, scans and their reports are of a whole project.
WITHIN_SECTIONS = frozenset(
    {"projects", "overview", "items", "download_items", "change_items", "undo_change", "undo_fixes"}
    | {"one_item", "item_history", "save_plan", "fix_item", "add_fix_option", "delete_fix"}
    | {"download_fixed", "download_web_version", "download_fix_evidence", "download_all_fixed", "await_archive"}
    | {"issues", "download_issues", "open_issue", "decide_issue", "waiting", "decide_group"}
    | {"one_finding", "decide_finding"}
    | {"questions", "save_answer", "question_picture", "answers", "download_answers", "one_answer", "change_answer"}
    | {"all_batches", "draw_batch", "one_batch", "judge_sampled", "confirm_batch", "take_back_batch"}
    | {"review_tags", "edit_tags", "undo_tag_edit", "redo_tag_edit", "drop_guess", "fix_page_picture"}
    | {"fix_series", "apply_to_series", "withdraw_from_series"}
    | {"publications", "publish_chosen", "publish_item", "check_publication", "undo_publication"}
    | {"download_publication_evidence"}
)
