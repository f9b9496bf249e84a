// Embeds the page's files. The scripts are joined in this order.
        .section .rodata
        .globl html_page, html_style, html_script
        .hidden html_page, html_style, html_script
html_page:
        .incbin "page/page.html"
        .byte 0
html_style:
        .incbin "page/page.css"
        .byte 0
html_script:
#ifdef CHART_JS
        .incbin CHART_JS
        .ascii "\n"
#endif
        .incbin "page/common.js"
        .incbin "page/summary.js"
        .incbin "page/details.js"
        .incbin "page/charts.js"
        .incbin "page/flame.js"
        .incbin "page/sites.js"
        .incbin "page/matrix.js"
        .incbin "page/main.js"
        .byte 0
        .section .note.GNU-stack, "", @progbits
