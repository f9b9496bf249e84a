// Embeds the pages' files. A page's scripts are joined in this order: the common ones, then its own.
        .section .rodata
        .globl html_page, html_style, html_common_script, html_profile_script, html_diff_script
        .hidden html_page, html_style, html_common_script, html_profile_script, html_diff_script
html_page:
        .incbin "page/page.html"
        .byte 0
html_style:
        .incbin "page/page.css"
        .byte 0
html_common_script:
#ifdef CHART_JS
        .incbin CHART_JS
        .ascii "\n"
#endif
        .incbin "page/text.js"
        .incbin "page/state.js"
        .incbin "page/elements.js"
        .incbin "page/stacks.js"
        .incbin "page/table.js"
        .incbin "page/charts.js"
        .incbin "page/runs.js"
        .incbin "page/shell.js"
        .byte 0
html_profile_script:
        .incbin "page/profile/figures.js"
        .incbin "page/profile/summary.js"
        .incbin "page/profile/moments.js"
        .incbin "page/profile/timeline.js"
        .incbin "page/profile/findings.js"
        .incbin "page/profile/flame.js"
        .incbin "page/profile/sites.js"
        .incbin "page/profile/buffers.js"
        .incbin "page/profile/kernels.js"
        .incbin "page/profile/source.js"
        .incbin "page/profile/layouts.js"
        .incbin "page/profile/heat.js"
        .incbin "page/profile/main.js"
        .byte 0
html_diff_script:
        .incbin "page/diff/main.js"
        .byte 0
        .section .note.GNU-stack, "", @progbits
