#include <QDesktopServices>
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
            const Details details = details_of(session.subject(), session.selection(), Contents::Shown);
            browser->setHtml(inspector_text(details, session.theme()));
        }
    };
    for (const auto signal : {&Session::subject_changed, &Session::selection_changed, &Session::theme_changed}) {
        QObject::connect(&session, signal, browser, fill);
    }
    QObject::connect(browser, &QTextBrowser::anchorClicked, &session, [&session](const QUrl& link) {
        if (link.isRelative()) {
            session.go_to(link.toString().toUInt());
        } else {
            QDesktopServices::openUrl(link);
        }
    });
    return browser;
}

}  // namespace opscope
