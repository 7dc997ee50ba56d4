#include <QTextBrowser>

#include "gui/inspector_text.h"
#include "gui/panels/panels.h"

namespace opscope {

QWidget* make_inspector_panel(Session& session) {
    auto* browser = new QTextBrowser;
    browser->setObjectName("inspector");
    browser->setFrameShape(QFrame::NoFrame);
    browser->setOpenLinks(false);
    browser->document()->setDocumentMargin(10);
    const auto fill = [browser, &session] {
        if (session.diagram()) {
            browser->setHtml(inspector_text(session.subject(), session.selection(), session.theme()));
        }
    };
    for (const auto signal : {&Session::subject_changed, &Session::selection_changed, &Session::theme_changed}) {
        QObject::connect(&session, signal, browser, fill);
    }
    QObject::connect(browser, &QTextBrowser::anchorClicked, &session,
                     [&session](const QUrl& link) { session.go_to(link.toString().toUInt()); });
    return browser;
}

}  // namespace opscope
